"""Writes a trained network as the int8 ONNX file that ships."""

import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn

from memweir.language.model.verifier import Assertion, claimed

from .networks import WIDTH, Reader, Sorts, Verifier


def export(network: nn.Module, file: Path, taught: str) -> None:
    rows = {"rows": torch.randn(1, 9, 2 * WIDTH), "kinds": torch.zeros(1, 9, dtype=torch.long)}
    reads, verifies = isinstance(network, Reader), isinstance(network, Verifier)
    names = ("units", "shapes") * reads + ("pointers",) * verifies
    given = rows | {name: torch.zeros(1, 5 if reads else 9, dtype=torch.long) for name in names}
    axes = {name: {1: "units" if reads and name in names else "rows"} for name in given}
    if verifies:
        given["claimed"] = torch.from_numpy(claimed(Assertion()))[None]
    if isinstance(network, Sorts):
        given, axes = {"mean": torch.randn(1, 2 * WIDTH)}, {}
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch, "exact.onnx")
        torch.onnx.export(
            network.eval(),
            tuple(given.values()),
            exact,
            input_names=list(given),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        graph = onnx.load(exact).graph
        inner = [n.name for n in graph.node if n.op_type == "MatMul" and "/unit/" not in n.name]
        # Seven bits, because processors without VNNI overflow on eight.
        quantize_dynamic(
            exact,
            exact,
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=inner,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        model = onnx.load(exact)
    onnx.helper.set_model_props(model, {"taught": taught})
    onnx.save(model, file)
