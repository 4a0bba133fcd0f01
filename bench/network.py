"""The peers of `net`, in positions a second, and a network for both sides to read."""

from __future__ import annotations

import importlib
import math
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peers import MissingPeer, median_seconds, run_peer

POINTS = 19 * 19


def write_weights(path: Path, blocks: int, filters: int, version: int = 1) -> Path:
    """Seeded random weights with biases, scaled so that activations stay near 1."""
    generator = random.Random(1)

    def line(count: int, reach: float, middle: float = 0) -> str:
        return " ".join(f"{middle + generator.uniform(-reach, reach):.6g}" for _ in range(count))

    def layer(inputs: int, outputs: int, gain: float = 2, normed: bool = True) -> Iterator[str]:
        yield line(inputs * outputs, math.sqrt(3 * gain / inputs))
        yield line(outputs, 0.1)
        if normed:
            yield from (line(outputs, 0.1), line(outputs, 0.1, 1))

    def lines() -> Iterator[str]:
        yield str(version)
        yield from layer(9 * 18, filters)
        for _ in range(blocks):
            yield from layer(9 * filters, filters)
            yield from layer(9 * filters, filters, 1 / (blocks + 1))
        yield from layer(filters, 2)
        yield from layer(2 * POINTS, POINTS + 1, normed=False)
        yield from layer(filters, 1)
        yield from layer(POINTS, 256, normed=False)
        yield from layer(256, 1, normed=False)

    if not path.exists():
        with path.open("w") as file:
            file.writelines(f"{text}\n" for text in lines())
    return path


def leelaz(device: dict[str, Any], weights: Path, options: str, positions: int) -> float:
    """leelaz tunes itself, for a minute or so, the first time that it meets a shape."""
    command = ["leelaz", "-g", "--noponder", "-w", str(weights), *options.split()]
    output = run_peer(command, device["icd"], f"netbench {positions}\n" * 2 + "quit\n")
    rates = [float(rate) for rate in re.findall(r"-> (\d+) n/s", output)]
    if not rates:
        raise MissingPeer("leelaz")
    return max(rates)


def cudnn(blocks: int, filters: int, batch: int, precision: str) -> float:
    """The tower alone, without heads or transfers: fused convolutions, replayed as a CUDA graph."""
    try:
        torch = importlib.import_module("torch")
    except ImportError as error:
        raise MissingPeer("PyTorch") from error
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    kind = torch.float16 if precision == "fp16" else torch.float32

    def rate(layout: Any) -> float:
        def tensor(*shape: int, reach: float = 1) -> Any:
            values = (torch.rand(shape, device="cuda", dtype=kind) * 2 - 1) * reach
            return values.contiguous(memory_format=layout) if len(shape) == 4 else values

        reach = math.sqrt(1 / (3 * filters))
        planes, first = tensor(batch, 32, 19, 19), tensor(filters, 32, 3, 3, reach=reach)
        bias, one = tensor(filters, reach=0.1), (1, 1)
        weights = [tensor(filters, filters, 3, 3, reach=reach) for _ in range(2 * blocks)]

        def tower() -> None:
            x = torch.cudnn_convolution_relu(planes, first, bias, one, one, one, 1)
            for a, b in zip(weights[::2], weights[1::2], strict=True):
                y = torch.cudnn_convolution_relu(x, a, bias, one, one, one, 1)
                x = torch.cudnn_convolution_add_relu(y, b, x, 1, bias, one, one, one, 1)

        tower()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            tower()
        return batch / median_seconds(lambda: (graph.replay(), torch.cuda.synchronize()))

    return max(rate(torch.channels_last), rate(torch.contiguous_format))
