"""The networks in PyTorch. The reader and the verifier fine-tune the encoder's lower layers.

They take each token's vector out of context, as those layers expect, and also the unchanged
encoder's vector for it in context, which brings what the upper layers know at no further cost.
"""

import copy
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from memweir.language.model import labels
from memweir.language.model.inputs import CLAIM, KINDS, NEARBY, SHAPES
from memweir.language.model.sorts import SORTS
from memweir.language.model.verifier import POINTERS

LAYERS, WIDTH = 6, 384
_HEAD_WIDTH, _SCREEN_WIDTH = 32, 160
_DROPOUT = 0.1


class Layer(nn.Module):
    def __init__(self, width: int = WIDTH) -> None:
        super().__init__()
        self.width, self.heads = width, width // _HEAD_WIDTH
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.first, self.second = nn.LayerNorm(width, 1e-12), nn.LayerNorm(width, 1e-12)

    def forward(self, rows: Tensor, padding: Tensor | None) -> Tensor:
        heads = self.project(rows).reshape(rows.shape[0], -1, 3 * self.heads, _HEAD_WIDTH)
        query, key, value = heads.transpose(1, 2).split(self.heads, dim=1)
        weights = query @ key.transpose(2, 3) * _HEAD_WIDTH**-0.5
        weights = weights if padding is None else weights + padding.to(weights.dtype)
        seen = (weights.softmax(-1) @ value).transpose(1, 2).reshape(rows.shape[0], -1, self.width)
        rows = self.first(rows + self.merge(seen))
        return self.second(rows + self.narrow(functional.gelu(self.widen(rows))))

    def load(self, encoder: Mapping[str, Tensor], name: str) -> None:
        sources = {
            self.project: [f"attention.self.{part}" for part in ("query", "key", "value")],
            self.merge: ["attention.output.dense"],
            self.first: ["attention.output.LayerNorm"],
            self.widen: ["intermediate.dense"],
            self.narrow: ["output.dense"],
            self.second: ["output.LayerNorm"],
        }
        for module, parts in sources.items():
            for key, tensor in module.named_parameters():
                tensor.data.copy_(torch.cat([encoder[f"{name}.{part}.{key}"] for part in parts]))


class Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("places", torch.zeros(320, WIDTH))
        self.register_buffer("word_length", torch.ones(()))
        self.kinds = nn.Embedding(KINDS, WIDTH)
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.states, self.nearby = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.whole = nn.Linear(4 * WIDTH, WIDTH)

    def load(self, encoder: Mapping[str, Tensor]) -> None:
        places = encoder["embeddings.position_embeddings.weight"][: len(self.places)]
        self.places.copy_(places + encoder["embeddings.token_type_embeddings.weight"][0])
        self.word_length.copy_(encoder["embeddings.word_embeddings.weight"].norm(dim=1).mean())
        self.norm.weight.data.copy_(encoder["embeddings.LayerNorm.weight"])
        self.norm.bias.data.copy_(encoder["embeddings.LayerNorm.bias"])
        nn.init.normal_(self.kinds.weight, std=0.05)
        self.kinds.weight.data[:CLAIM] = 0
        nn.init.zeros_(self.states.weight)
        nn.init.zeros_(self.states.bias)
        for index, layer in enumerate(self.layers):
            layer.load(encoder, f"encoder.layer.{index}")

    def forward(self, rows: Tensor, kinds: Tensor, added: Tensor | float = 0.0) -> list[Tensor]:
        """Each row's state, and the sentence's. Padding, which only training has, is of kind -1."""
        words, states = rows.split(WIDTH, dim=2)
        states = functional.layer_norm(states, (WIDTH,))
        kind, far = self.kinds(kinds.clamp(min=0)), (kinds >= NEARBY)[..., None].float()
        gists = functional.relu(self.nearby(states) + 4 * kind) * far
        hidden = self.norm(words * self.word_length + self.places[: rows.shape[1]] * (1 - far))
        hidden = hidden + kind + added + 0.3 * (self.states(states) + gists)
        hidden = functional.dropout(hidden, _DROPOUT, self.training)
        padding = (kinds < 0)[:, None, None] * -1e4 if self.training else None
        for layer in self.layers:
            hidden = layer(hidden, padding)
        own = ((kinds >= 0) & (kinds < CLAIM))[..., None].float()
        means = [(one * own).sum(1) / own.sum(1) for one in (hidden, 0.5 * states)]
        pooled = torch.cat([hidden[:, 0], *means, 0.5 * gists.amax(1)], dim=1)
        pooled = functional.dropout(pooled, _DROPOUT, self.training)
        return [hidden, functional.gelu(self.whole(pooled))]


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.sentence = nn.Linear(WIDTH, labels.ASKS.stop)
        self.shapes, self.local = nn.Embedding(SHAPES, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.frozen = nn.Linear(2 * WIDTH, WIDTH, bias=False)
        self.unit = nn.Linear(WIDTH, labels.OWN.stop)
        nn.init.normal_(self.shapes.weight, std=0.3)
        nn.init.zeros_(self.frozen.weight)

    def forward(self, rows: Tensor, kinds: Tensor, units: Tensor, shapes: Tensor) -> list[Tensor]:
        hidden, whole = self.trunk(rows, kinds)
        picked = self.tokens(rows, hidden).gather(1, units[..., None].expand(-1, -1, WIDTH))
        return [self.sentence(whole), self.unit(functional.gelu(picked + self.shapes(shapes)))]

    def tokens(self, rows: Tensor, hidden: Tensor) -> Tensor:
        words, states = rows.split(WIDTH, dim=2)
        return self.local(hidden) + self.frozen(torch.cat([10 * words, 2 * states], dim=2))


class Screen(nn.Module):
    """One narrow layer on the encoder's vectors, at a twentieth of the reader's cost."""

    def __init__(self) -> None:
        super().__init__()
        self.enter, self.kinds = (
            nn.Linear(2 * WIDTH, _SCREEN_WIDTH),
            nn.Embedding(KINDS, _SCREEN_WIDTH),
        )
        self.layer = Layer(_SCREEN_WIDTH)
        self.whole = nn.Linear(2 * _SCREEN_WIDTH, WIDTH)
        self.sentence = nn.Linear(WIDTH, labels.ASKS.stop)
        self.kinds.weight.data *= 0.3

    def forward(self, rows: Tensor, kinds: Tensor) -> Tensor:
        words, states = rows.split(WIDTH, dim=2)
        rows = torch.cat([20 * words, functional.layer_norm(states, (WIDTH,))], dim=2)
        hidden = self.enter(rows) + self.kinds(kinds.clamp(min=0))
        hidden = functional.dropout(hidden, 2 * _DROPOUT, self.training)
        hidden = self.layer(hidden, (kinds < 0)[:, None, None] * -1e4 if self.training else None)
        own = ((kinds >= 0) & (kinds < CLAIM))[..., None].float()
        pooled = torch.cat([(hidden * own).sum(1) / own.sum(1), (hidden * own).amax(1)], dim=1)
        pooled = functional.dropout(pooled, _DROPOUT, self.training)
        return self.sentence(functional.gelu(self.whole(pooled)))


class Sorts(nn.Module):
    """Two layers on the mean of a value's vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.enter, self.sorts = nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH, len(SORTS))

    def forward(self, mean: Tensor) -> Tensor:
        halves = functional.layer_norm(mean.reshape(-1, 2, WIDTH), (WIDTH,))
        given = functional.dropout(halves.reshape(-1, 2 * WIDTH), 3 * _DROPOUT, self.training)
        hidden = functional.gelu(self.enter(given))
        return self.sorts(functional.dropout(hidden, 3 * _DROPOUT, self.training))


class Verifier(nn.Module):
    """A copy of the trained reader that also sees the claim.

    It starts from how likely that copy finds the claim's label, span, tag, sign and owner, and
    learns from there.
    """

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.reader = copy.deepcopy(reader)
        self.pointers = nn.Embedding(POINTERS, WIDTH, padding_idx=0)
        self.local, self.verdict = nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH, 1)
        self.agreement = nn.Linear(6, 1)
        self.pointers.weight.data *= 0.1
        nn.init.zeros_(self.verdict.weight)
        nn.init.constant_(self.agreement.weight, 1.2)
        nn.init.constant_(self.agreement.bias, 2.0)

    def forward(self, rows: Tensor, kinds: Tensor, pointers: Tensor, claimed: Tensor) -> Tensor:
        reader = self.reader
        hidden, whole = reader.trunk(rows, kinds, self.pointers(pointers))
        parts = [one[..., None].float() for one in (pointers == POINTERS - 1, kinds == CLAIM)]

        def mean(values: Tensor, part: Tensor) -> Tensor:
            return (values * part).sum(1) / part.sum(1).clamp(min=1)

        units = reader.unit(functional.gelu(reader.tokens(rows, hidden) + reader.shapes.weight[0]))
        sentence, value = reader.sentence(whole).float(), mean(units.float(), parts[0])
        by_sentence, by_unit = claimed.split([labels.LABEL.stop, labels.OWN.stop], dim=1)
        chances = [(sentence[:, labels.LABEL].softmax(1) * by_sentence).sum(1)]
        chances.append(1 - sentence[:, labels.FLAG][:, labels.FLAGS.index("quoted")].sigmoid())
        for columns in (labels.EDGE, labels.TAG, labels.MARK, labels.OWN):
            chances.append((value[:, columns].softmax(1) * by_unit[:, columns]).sum(1))
        local = self.local(torch.cat([mean(hidden, part) for part in parts], dim=1))
        agreement = self.agreement((torch.stack(chances, dim=1) + 0.005).log())
        return (agreement + self.verdict(whole + functional.gelu(local)))[:, 0]
