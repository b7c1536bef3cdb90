"""locusfit's networks in PyTorch, tuned as far as PyTorch allows, for side-by-side timing.

Inputs are encoded and on the device beforehand, so the peer pays nothing for loading. Prints one
JSON line for each variant and precision. Under torchrun, --batch is each process's share.

    peer.py 3layerCNN_LSTM --threads 2 --batch 50
    peer.py zdna-window --tracks 1030 --batch 16
    peer.py 3layerCNN_LSTM --device cuda --variants eager,nhwc,compile,graph
    peer.py 3layerCNN_LSTM --predict --precisions fp32 --variants nhwc,onnxruntime
"""

import argparse
import ctypes
import io
import json
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass
class Convolution:
    kernels: int
    length: int
    stride: int = 1
    padding: int = 0
    pool: bool = False
    relu: bool = True
    dropout: float = 0.0


class Convolutions(nn.Module):
    """Returns [batch, steps, channels]. With channels_last the input is [batch, C, 1, steps]."""

    def __init__(self, channels: int, layers: list[Convolution], channels_last: bool) -> None:
        super().__init__()
        self.layers = layers
        self.channels_last = channels_last
        self.weights = nn.ModuleList()
        for layer in layers:
            if channels_last:
                shape = (1, layer.length), (1, layer.stride), (0, layer.padding)
                conv = nn.Conv2d(channels, layer.kernels, *shape)
                self.weights.append(conv.to(memory_format=torch.channels_last))
            else:
                self.weights.append(
                    nn.Conv1d(channels, layer.kernels, layer.length, layer.stride, layer.padding)
                )
            channels = layer.kernels

    def forward(self, x: Tensor) -> Tensor:
        for layer, conv in zip(self.layers, self.weights, strict=True):
            x = conv(x)
            if layer.pool and self.channels_last:
                x = functional.max_pool2d(x, (1, 5), (1, 2))
            elif layer.pool:
                x = functional.max_pool1d(x, 5, 2)
            if layer.relu:  # After the pool, where there is half as much of it.
                x = functional.dropout(functional.relu(x), layer.dropout, self.training)
        return x.flatten(2).transpose(1, 2)


def convolutions_of(args: argparse.Namespace) -> list[Convolution]:
    if args.model == "zdna-cnn":
        return [Convolution(36, 13, 2, 6), Convolution(2, 13, 2, 6, relu=False)]
    if args.model == "zdna-window":
        return [Convolution(64, 13, 4, 6)]
    if args.model == "zdna-track":
        return [Convolution(36, 25, 2, 12), Convolution(64, 25, 2, 12)]
    if args.model == "8layerCNN":
        return [Convolution(args.kernels, args.length, pool=i in (2, 5, 7)) for i in range(8)]
    return [Convolution(args.kernels, args.length, pool=True, dropout=0.3)] * int(args.model[0])


class Network(nn.Module):
    def __init__(self, args: argparse.Namespace, channels_last: bool) -> None:
        super().__init__()
        self.model = args.model
        self.zdna = args.model.startswith("zdna")
        self.window = steps = 5000 if self.zdna else 1000
        self.tracks = args.tracks if self.zdna else 0
        layers = convolutions_of(args)
        self.convolutions = Convolutions(4 + self.tracks, layers, channels_last)
        for layer in layers:
            steps = (steps + 2 * layer.padding - layer.length) // layer.stride + 1
            steps = (steps - 5) // 2 + 1 if layer.pool else steps
        width = layers[-1].kernels

        self.lstm = None
        self.head = nn.Sequential()
        if args.model in ("zdna-window", "zdna-track"):
            self.lstm = nn.LSTM(width, 64, num_layers=2, batch_first=True, bidirectional=True)
            self.head.extend([nn.Dropout(0.7), nn.Linear(128, 2)])
        elif not self.zdna:
            if args.model.endswith("_LSTM"):
                self.lstm = nn.LSTM(width, args.units, batch_first=True, bidirectional=True)
                width = 2 * args.units
            self.head.append(nn.Flatten())
            width *= steps
            for _ in range(args.dense_layers if args.model.endswith("_Dense") else 0):
                self.head.extend([nn.Linear(width, 100), nn.ReLU(), nn.Dropout(0.3)])
                width = 100
            self.head.append(nn.Linear(width, 1))

    def forward(self, x: Tensor) -> Tensor:
        x = self.convolutions(x)
        if self.lstm is not None:
            x, (_, cells) = self.lstm(x)
            if self.model == "zdna-window":
                x = torch.cat([cells[-2], cells[-1]], 1)
        return self.head(x)

    def random_input(self, batch: int) -> Tensor:
        bases = functional.one_hot(torch.randint(4, (batch, self.window)), 4).float()
        tracks = (torch.rand(batch, self.window, self.tracks) < 0.005).float()
        x = torch.cat([bases, tracks], 2).transpose(1, 2)
        return x.unsqueeze(2) if self.convolutions.channels_last else x.contiguous()


def captured(step: Callable[[], None]) -> Callable[[], None]:
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def in_onnxruntime(network: Network, x: Tensor, threads: int) -> Callable[[], None]:
    import onnxruntime

    model = io.BytesIO()
    torch.onnx.export(network.eval(), (x,), model, input_names=["x"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.getvalue(), options)
    inputs = {"x": x.numpy()}
    return lambda: session.run(None, inputs)


def make_step(args: argparse.Namespace, variant: str, precision: str) -> Callable[[], None]:
    half = precision == "bf16"
    network = Network(args, channels_last=variant != "eager").to(args.device)
    x = network.random_input(args.batch).to(args.device, torch.bfloat16 if half else torch.float32)

    if variant == "onnxruntime":
        return in_onnxruntime(network, x, args.threads)

    def autocast() -> torch.autocast:
        return torch.autocast(args.device, torch.bfloat16, enabled=half, cache_enabled=False)

    with torch.no_grad(), autocast():
        targets = torch.randint(2, network(x).shape, device=args.device).float()
    network.train(not args.predict)
    if variant in ("compile", "graph"):
        network.convolutions.compile()
    distributed = torch.distributed.is_initialized() and not args.predict
    model = nn.parallel.DistributedDataParallel(network) if distributed else network
    adam = torch.optim.Adam(network.parameters(), fused=True, capturable=variant == "graph")

    def step() -> None:
        with autocast(), torch.set_grad_enabled(not args.predict):
            logits = model(x)
        if not args.predict:
            adam.zero_grad()
            functional.binary_cross_entropy_with_logits(logits.float(), targets).backward()
            adam.step()

    return captured(step) if variant == "graph" else step


def samples_per_second(
    args: argparse.Namespace, step: Callable[[], None], best: float
) -> list[float]:
    """Of five rounds, over all processes; of one if that is far behind the `best` so far."""

    def seconds_a_step(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            step()
        if args.device == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / count

    seconds_a_step(2)
    trial = seconds_a_step(1)
    samples = args.batch
    if torch.distributed.is_initialized():
        samples *= torch.distributed.get_world_size()
        torch.distributed.broadcast_object_list(shared := [trial, best])
        trial, best = shared
    count = max(1, round(args.seconds / 5 / trial))
    rounds = 1 if samples / trial < 0.7 * best else 5
    return [round(samples / seconds_a_step(count), 1) for _ in range(rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", help="an architecture of the papers; tad is 3layerCNN_LSTM")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--variants", default="eager,nhwc,compile")
    parser.add_argument("--precisions", default="fp32,bf16")
    parser.add_argument("--predict", action="store_true")
    parser.add_argument("--seconds", type=float, default=3)
    sizes = dict(threads=2, batch=50, kernels=64, length=9, units=40, dense_layers=1, tracks=1030)
    for name, size in sizes.items():
        parser.add_argument("--" + name.replace("_", "-"), type=int, default=size)
    args = parser.parse_args()
    if args.model == "tad":
        args.model = "3layerCNN_LSTM"

    # Without this, glibc unmaps large tensors, and page faults take a quarter of a step.
    mmap_max, trim_threshold = -4, -1
    ctypes.CDLL(None).mallopt(mmap_max, 0)
    ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    if "RANK" in os.environ:
        if args.device == "cuda":
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        torch.distributed.init_process_group("nccl" if args.device == "cuda" else "gloo")
    for precision in args.precisions.split(","):
        best = 0.0
        for variant in args.variants.split(","):
            if variant == "onnxruntime" and (precision != "fp32" or not args.predict):
                continue
            rates = samples_per_second(args, make_step(args, variant, precision), best)
            best = max(best, statistics.median(rates))
            row = {"model": args.model, "variant": variant, "precision": precision}
            if os.environ.get("RANK", "0") == "0":
                row |= {
                    "samples_per_s": statistics.median(rates),
                    "range": [min(rates), max(rates)],
                }
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
