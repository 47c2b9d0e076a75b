"""Finds an encoder's files, and converts its weights to int8 once."""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...schemas.errors import InvalidInputError, UnavailableError
from ...schemas.settings import DEFAULT_ENCODER, EmbedderSettings
from .tokenizer import as_pieces

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# The reader and the verifier were trained on this revision's vectors.
_DEFAULT_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_WORDS, _PIECES = "words.bin", "pieces.model"
_ROWS_AT_ONCE = 16_384


class Prepared(NamedTuple):
    model: Path
    tokenizer: Path
    words: Path
    """Each token's vector out of context: one row of int8 for each id."""
    dimensions: int


def prepare(settings: EmbedderSettings, name: str) -> Prepared:
    """The converted model, made now if the cache lacks it. Safe across processes."""
    from filelock import FileLock

    folder = _named_folder(settings, name)
    identity = name
    if folder:
        weights = (folder / "model.safetensors").stat()
        identity = f"{folder.resolve()} {weights.st_size} {weights.st_mtime_ns}"
    cache = _cache_dir(settings)
    target = cache / f"int8-3-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    try:
        if not target.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                if not target.exists():
                    _convert(folder or download(name), target, name == DEFAULT_ENCODER)
        shape = json.loads((target / "source.json").read_text(encoding="utf-8"))
    except OSError as error:
        raise UnavailableError(
            f"Cannot keep the encoder in {cache}: {error}. Free some space, delete that folder, "
            "or set embedder.cache_dir to a writable one."
        ) from error
    tokenizer = _PIECES if name == DEFAULT_ENCODER else "tokenizer.json"
    return Prepared(target, target / tokenizer, target / _WORDS, shape["hidden_size"])


def _cache_dir(settings: EmbedderSettings) -> Path:
    if settings.cache_dir:
        return Path(settings.cache_dir).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memweir"


def _named_folder(settings: EmbedderSettings, name: str) -> Path | None:
    if name == DEFAULT_ENCODER:
        if not settings.path:
            return None
        folder = Path(settings.path).expanduser()
    else:
        folder = Path(name).expanduser()
        if not folder.is_dir():
            return None
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise InvalidInputError(
            f"The encoder folder {folder} lacks {', '.join(missing)}. Copy them from the model's "
            "page on huggingface.co."
        )
    return folder


def download(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    revision = _DEFAULT_REVISION if name == DEFAULT_ENCODER else None
    print(f"Preparing the encoder {name} (first use only).", file=sys.stderr)
    try:
        paths = [hf_hub_download(name, file, revision=revision) for file in _FILES]
    except Exception as error:  # The hub client raises its own, httpx's and the system's errors.
        where = "set embedder.path to it" if revision else "name that folder instead"
        raise UnavailableError(
            f"Cannot download the encoder {name} ({type(error).__name__}). Check the name and the "
            f"network, or copy {', '.join(_FILES)} from https://huggingface.co/{name} into a "
            f"folder and {where}."
        ) from error
    return Path(paths[0]).parent


def _convert(source: Path, target: Path, default: bool) -> None:
    """Write beside the target and rename, so that a killed conversion leaves no half model."""
    from safetensors import SafetensorError

    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        config = json.loads((source / "config.json").read_text(encoding="utf-8"))
        if config["model_type"] != "bert" or config["hidden_act"] != "gelu":
            raise ValueError(f"it is a {config['model_type']} model")
        model = _specification(_Weights(source / "model.safetensors"), config)
        # The runtime gives no access to its own copy.
        model.encoder.embeddings[0].weight.numpy().tofile(partial / _WORDS)
        model.save(str(partial))
        if default:
            (partial / _PIECES).write_bytes(as_pieces(source / "tokenizer.json"))
    except (KeyError, ValueError, SafetensorError) as error:
        shutil.rmtree(partial)
        raise InvalidInputError(
            f"Cannot use the encoder in {source}: {error}. It must be a BERT model with "
            "safetensors weights."
        ) from error
    shutil.copyfile(source / "tokenizer.json", partial / "tokenizer.json")
    shutil.copyfile(source / "config.json", partial / "source.json")
    for file in partial.iterdir():
        with file.open("r+b") as written:
            os.fsync(written.fileno())
    partial.rename(target)


class _Weights:
    """Maps the file anew for each read: its 470 MB are never resident at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._open() as file:
            self._prefix = "bert." if any(k.startswith("bert.") for k in list(file.keys())) else ""

    def _open(self) -> Any:
        from safetensors import safe_open

        return safe_open(self._path, "np")

    def read(self, key: str) -> np.ndarray:
        with self._open() as file:
            return file.get_tensor(self._prefix + key).astype(np.float32)

    def fill_matrix(self, layer: Any, *keys: str) -> None:
        """Stack the matrices, each row scaled to int8."""
        rows, scales = [], []
        for key in (self._prefix + key for key in keys):
            with self._open() as file:
                count = file.get_slice(key).get_shape()[0]
            for start in range(0, count, _ROWS_AT_ONCE):
                with self._open() as file:
                    part = file.get_slice(key)[start : min(count, start + _ROWS_AT_ONCE)]
                part = part.astype(np.float32)
                peak = np.abs(part).max(axis=1)
                scales.append(np.float32(127) / np.where(peak > 1e-30, peak, np.float32(127)))
                rows.append(np.rint(part * scales[-1][:, None]).astype(np.int8))
        layer.weight, layer.weight_scale = np.concatenate(rows), np.concatenate(scales)

    def fill_linear(self, layer: Any, *names: str) -> None:
        self.fill_matrix(layer, *(f"{name}.weight" for name in names))
        layer.bias = np.concatenate([self.read(f"{name}.bias") for name in names])

    def fill_norm(self, layer: Any, name: str) -> None:
        layer.gamma, layer.beta = self.read(f"{name}.weight"), self.read(f"{name}.bias")


def _specification(weights: _Weights, config: dict[str, Any]) -> Any:
    from ctranslate2 import specs

    class ById(specs.TransformerEncoderModelSpec):
        """Fed with token ids, so it needs no second copy of the vocabulary."""

        def get_vocabulary_size(self) -> int:
            return 1

    encoder: Any = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    weights.fill_matrix(encoder.embeddings[0], "embeddings.word_embeddings.weight")
    # Every text is one segment, so the first segment's vector is folded into the positions.
    encoder.position_encodings.encodings = (
        weights.read("embeddings.position_embeddings.weight")
        + weights.read("embeddings.token_type_embeddings.weight")[0]
    )
    weights.fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        block, attention = f"encoder.layer.{index}", layer.self_attention
        projections = (f"{block}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.fill_linear(attention.linear[0], *projections)
        weights.fill_linear(attention.linear[1], f"{block}.attention.output.dense")
        weights.fill_norm(attention.layer_norm, f"{block}.attention.output.LayerNorm")
        weights.fill_linear(layer.ffn.linear_0, f"{block}.intermediate.dense")
        weights.fill_linear(layer.ffn.linear_1, f"{block}.output.dense")
        weights.fill_norm(layer.ffn.layer_norm, f"{block}.output.LayerNorm")
    model: Any = ById(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.register_vocabulary([model.config.unk_token])
    model.validate()
    return model
