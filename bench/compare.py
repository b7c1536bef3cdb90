"""Times locusfit and PyTorch (peer.py) in turn on the same cores, and prints their ratio.

Each side runs as one process with a thread a core, and as one process a core; the peer in each of
its variants too. The fastest of each side counts. locusfit's side includes loading, augmentation
and the optimiser. A case is an architecture with sizes, such as 2layerCNN_LSTM:kernels=48:units=60.

A rate is the median of five rounds. The spread sets each side's slowest round against the other's
fastest. The share of the peak (peak.py) counts convolutions as direct products and the first layer
as look-ups, so fast convolution can take it past 100%.

    compare.py tad-paper
    compare.py zdna-window zdna-track --data tails --precisions fp32
    compare.py --random 20 --seed 7
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
KEYS = {
    "kernels": "model.kernels",
    "length": "model.kernel_length",
    "units": "model.lstm_units",
    "dense-layers": "model.dense_layers",
}
AVX2_ONLY = {
    "LOCUSFIT_KERNELS": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


@dataclass
class Case:
    name: str
    model: str
    batch: int
    sizes: dict[str, str]

    @staticmethod
    def parse(text: str) -> "Case":
        model, *pairs = text.replace("tad-paper", "3layerCNN_LSTM").split(":")
        sizes = dict(pair.split("=") for pair in pairs)
        return Case(text, model, int(sizes.pop("batch", 16 if "zdna" in model else 50)), sizes)


@dataclass(order=True)
class Timing:
    rate: float  # Samples a second.
    slowest: float
    fastest: float
    variant: str
    flops_per_sample: float

    @staticmethod
    def parse(line: str, ranks: int) -> "Timing":
        row = json.loads(line)
        variant = f"{row.get('variant', 'locusfit')} x{ranks}"
        slowest, fastest = row["range"]
        flops = row.get("flops_per_sample", 0)
        return Timing(row["samples_per_s"], slowest, fastest, variant, flops)


def random_case(draw: random.Random) -> str:
    """One of the TAD paper's trials, all equally likely."""
    families = [f"{depth}layerCNN" for depth in (1, 2, 3, 4, 8)]
    for depth in (1, 2, 3, 4):
        families += [f"{depth}layerCNN_LSTM:units={10 * n}" for n in (1, 2, 3, 4)]
        families += [f"{depth}layerCNN_Dense:dense-layers={n}" for n in (1, 2, 3, 4)]
    axes = {"kernels": (16, 32, 64, 96), "length": (9, 15), "batch": (50, 100)}
    return ":".join([draw.choice(families), *(f"{k}={draw.choice(v)}" for k, v in axes.items())])


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def mpirun(ranks: int) -> list[str]:
    root = ["--allow-run-as-root"] * (os.geteuid() == 0)
    return ["mpirun", *root, "--bind-to", "none", "-n", str(ranks)]


def time_locusfit(args: argparse.Namespace, case: Case, precision: str, ranks: int) -> Timing:
    zdna = case.model.startswith("zdna")
    command = [args.locusfit, "bench", "--json", "-c", case.model if zdna else "tad-paper"]
    command += [f"--model.architecture={case.model}", f"--train.batch={case.batch}"]
    command += [f"--train.precision={precision}", "--train.device=cpu"]
    command += [f"--{KEYS.get(key, key)}={value}" for key, value in case.sizes.items()]
    command += [f"--seconds={args.seconds}", *["--predict"] * args.predict]
    if args.data and case.sizes.get("tracks") != "0":
        command += ["--data", args.data]
    if ranks > 1:
        command = mpirun(ranks) + command
    return Timing.parse(output_of(command), ranks)


def time_peer(args: argparse.Namespace, case: Case, precision: str, ranks: int) -> Timing:
    """Its fastest variant."""
    command = [sys.executable, str(HERE / "peer.py"), case.model, f"--batch={case.batch // ranks}"]
    command += [f"--threads={CORES // ranks}", f"--precisions={precision}"]
    command += [f"--variants={args.variants}", f"--seconds={args.seconds}"]
    command += [f"--{key}={value}" for key, value in case.sizes.items()]
    command += ["--predict"] * args.predict
    if ranks > 1:
        # mpirun starts faster than torchrun, which has to import torch itself.
        group = {"WORLD_SIZE": ranks, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": 29500}
        rank = 'RANK=$OMPI_COMM_WORLD_RANK exec "$@"'
        settings = [f"{name}={value}" for name, value in group.items()]
        command = [*mpirun(ranks), "env", *settings, "sh", "-c", rank, "sh", *command]
    return max(Timing.parse(line, ranks) for line in output_of(command).splitlines())


def compare(args: argparse.Namespace, case: Case, precision: str, peak: float) -> float:
    """Prints a row of the table and returns its ratio."""
    turns = [
        (time_locusfit(args, case, precision, ranks), time_peer(args, case, precision, ranks))
        for _ in range(args.turns)
        for ranks in sorted({1, CORES})
    ]
    ours, peer = (max(side) for side in zip(*turns, strict=True))
    ratio = ours.rate / peer.rate
    spread = f"{ours.slowest / peer.fastest:.2f}-{ours.fastest / peer.slowest:.2f}"
    share = ours.rate * ours.flops_per_sample / peak
    figures = f"{ours.rate:.0f}\t{peer.rate:.1f}\t{peer.variant}\t{ratio:.2f}\t{spread}"
    print(f"{case.name}\t{precision}\t{figures}\t{share:.0%}", flush=True)
    return ratio


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    fields = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    return f"{fields.get('model name')} (family {fields.get('cpu family')}), {CORES} cores"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--random", type=int, default=0, help="add trials from the paper's grid")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--locusfit", default=str(HERE.parent / "build/bin/locusfit"))
    parser.add_argument("--data", help="a data set for locusfit's side, in place of simulated data")
    parser.add_argument("--precisions", default="fp32,bf16")
    parser.add_argument("--variants", default="nhwc,eager,compile,onnxruntime")
    parser.add_argument("--predict", action="store_true")
    parser.add_argument("--avx2", action="store_true", help="allow both sides only AVX2")
    parser.add_argument("--seconds", type=float, default=2, help="for each variant")
    parser.add_argument("--turns", type=int, default=1, help="more help on a noisy machine")
    args = parser.parse_args()
    draw = random.Random(args.seed)
    cases = args.cases + [random_case(draw) for _ in range(args.random)] or ["tad-paper"]
    os.environ.update(AVX2_ONLY if args.avx2 else {})

    precisions = args.precisions.split(",")
    peaks = json.loads(output_of([sys.executable, str(HERE / "peak.py"), *precisions]))
    print(cpu_name(), *(f"{name} peak {peaks[name] / 1e9:.0f} GFLOP/s" for name in peaks), sep="; ")
    print("case\tprecision\tlocusfit\tpeer\tpeer_variant\tratio\tspread\tof_peak", flush=True)
    for precision in precisions:
        ratios = [compare(args, Case.parse(case), precision, peaks[precision]) for case in cases]
        if len(ratios) > 1:
            mean = statistics.geometric_mean(ratios)
            print(f"{precision}: geometric mean {mean:.2f}, lowest {min(ratios):.2f}", flush=True)


if __name__ == "__main__":
    main()
