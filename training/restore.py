"""Reads an exported network's weights back, so that training can go on from the shipped ones."""

import copy
import re
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import nn


def restore(network: nn.Module, file: Path) -> None:
    """Matrices come back as they were rounded for export."""
    graph = onnx.load(file).graph
    stored = {one.name: torch.tensor(to_array(one)) for one in graph.initializer}
    # The verifier's graph names its copy of the reader's layers as if they were its own.
    inner = "reader." if hasattr(network, "reader") else ""
    found = {name.removesuffix("_Transposed"): one for name, one in stored.items()}
    found |= {name: one.T for name, one in found.items() if f"{name}_Transposed" in stored}
    for node in graph.node:
        if module := re.fullmatch(r"/(.+)/MatMul(_quant)?", node.name):
            matrix = node.input[1]
            if matrix in stored:
                scale = stored[matrix.replace("_quantized", "_scale")] if module[2] else 1
                found[f"{inner}{module[1].replace('/', '.')}.weight"] = (stored[matrix] * scale).T
    state = network.state_dict()
    # The verifier uses one row of the shapes, which export folded into a constant.
    if inner:
        shapes = state["reader.shapes.weight"]
        [row] = [one for name, one in stored.items() if name.startswith("onnx::Add")]
        found["reader.shapes.weight"] = row.expand_as(shapes)
    network.load_state_dict({name: found[name] for name in state})


def halfway(network: nn.Module, start: Path) -> nn.Module:
    """The mean of a network and the weights that it went on from, which it forgets less of."""
    mean = copy.deepcopy(network)
    restore(mean, start)
    for old, new in zip(mean.parameters(), network.parameters(), strict=True):
        old.data.lerp_(new.data, 0.5)
    return mean
