"""usage: pytorch.py OPERATION SIZE...

Checks one of PyTorch's operations on the GPU, and prints its median time in microseconds. The runs
are replayed from a CUDA graph, so that Python's own cost stays out of the figure.
"""

import statistics
import sys
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

RUNS, BATCHES = 100, 21
TOLERANCE = 2e-3

Operation = Callable[[], torch.Tensor]
# An operation, and the last row or head of its result in f64.
Case = tuple[Operation, torch.Tensor]


def softmax(rows: int, cols: int) -> Case:
    x = torch.randn(rows, cols, device="cuda")
    return lambda: torch.softmax(x, dim=1), torch.softmax(x[-1].double(), dim=0)


def layer_norm(rows: int, cols: int) -> Case:
    x = torch.randn(rows, cols, device="cuda")
    gain, bias = torch.randn(2, cols, device="cuda")
    expected = F.layer_norm(x[-1].double(), (cols,), gain.double(), bias.double())
    return lambda: F.layer_norm(x, (cols,), gain, bias), expected


def attention(backend: SDPBackend, heads: int, n: int, size: int) -> Case:
    # The harness's range, since the values affect the power drawn, and so the clock.
    inputs = torch.empty(3, 1, heads, n, size, device="cuda", dtype=torch.float16).uniform_(-2, 2)

    def attend(backend: SDPBackend, inputs: torch.Tensor) -> torch.Tensor:
        with sdpa_kernel(backend):
            return F.scaled_dot_product_attention(*inputs, is_causal=True)

    return lambda: attend(backend, inputs), attend(SDPBackend.MATH, inputs[:, :, -1:].double())


def check(result: torch.Tensor, expected: torch.Tensor) -> None:
    end = result.flatten()[-expected.numel() :]
    error = float((end - expected.flatten()).norm() / expected.norm())
    if not error <= TOLERANCE:
        sys.exit(f"the result has a relative error of {error}")


def median_microseconds(operation: Operation) -> float:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(RUNS):
            operation()
    times = []
    for _ in range(BATCHES):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end) / RUNS)
    return statistics.median(times)


CASES: dict[str, Callable[..., Case]] = {
    "softmax": softmax,
    "layer_norm": layer_norm,
    "flash_attention": partial(attention, SDPBackend.FLASH_ATTENTION),
    "cudnn_attention": partial(attention, SDPBackend.CUDNN_ATTENTION),
}

if __name__ == "__main__":
    name, *size = sys.argv[1:]
    operation, expected = CASES[name](*map(int, size))
    # This first run also loads the code, which a graph's capture could not.
    check(operation(), expected)
    print(median_microseconds(operation))
