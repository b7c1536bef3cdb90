"""Measures the cores' matrix-product peak in FLOP/s, and prints it as JSON by precision.

The figure is the best of PyTorch's two product libraries and NumPy's, at two sizes.

    peak.py fp32 bf16
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial

import torch
from torch.nn import functional


def best_seconds(product: Callable[[], object]) -> float:
    best = float("inf")
    end = time.perf_counter() + 0.3
    while (start := time.perf_counter()) < end:
        product()
        best = min(best, time.perf_counter() - start)
    return best


def peak(dtype: torch.dtype) -> float:
    rates = []
    for size in (768, 1536):
        a = torch.rand(size, size).to(dtype)
        products: list[Callable[[], object]] = [partial(torch.mm, a, a)]
        if dtype == torch.float32:
            products.append(partial(functional.linear, a.to_mkldnn(), a.to_mkldnn()))
            products.append(partial(a.numpy().dot, a.numpy()))
        rates += [2 * size**3 / best_seconds(product) for product in products]
    return max(rates)


if __name__ == "__main__":
    dtypes = {"fp32": torch.float32, "bf16": torch.bfloat16}
    print(json.dumps({name: peak(dtypes[name]) for name in sys.argv[1:]}))
