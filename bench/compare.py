"""Times locusfit and PyTorch (peer.py) in turn on the same cores, and prints their ratio.

Each side runs as one process with a thread a core, and as one process a core; the peer in each of
its variants too. The fastest of each side counts. locusfit's side includes loading and
augmentation. A case is an architecture with sizes, such as 2layerCNN_LSTM:kernels=48:units=60.

    compare.py tad-paper
    compare.py zdna-window zdna-track --data tails --precisions fp32
    compare.py --random 20 --seed 7
"""

import argparse
import json
import os
import random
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


def time_locusfit(args: argparse.Namespace, case: Case, precision: str, ranks: int) -> float:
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
    return json.loads(output_of(command))["samples_per_s"]


def time_peer(args: argparse.Namespace, case: Case, precision: str, ranks: int) -> dict[str, float]:
    """By variant."""
    command = [sys.executable]
    if ranks > 1:
        command += ["-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
        command += ["--master-addr=127.0.0.1"]
    command += [str(HERE / "peer.py"), case.model, f"--batch={case.batch // ranks}"]
    command += [f"--threads={CORES // ranks}", f"--precisions={precision}"]
    command += [f"--variants={args.variants}", f"--seconds={args.seconds}"]
    command += [f"--{key}={value}" for key, value in case.sizes.items()]
    rows = map(json.loads, output_of(command + ["--predict"] * args.predict).splitlines())
    return {f"{row['variant']} x{ranks}": row["samples_per_s"] for row in rows}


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
    parser.add_argument("--variants", default="eager,nhwc,compile,onnxruntime")
    parser.add_argument("--predict", action="store_true")
    parser.add_argument("--avx2", action="store_true", help="allow both sides only AVX2")
    parser.add_argument("--seconds", type=float, default=2, help="for each variant")
    args = parser.parse_args()
    draw = random.Random(args.seed)
    cases = args.cases + [random_case(draw) for _ in range(args.random)] or ["tad-paper"]
    os.environ.update(AVX2_ONLY if args.avx2 else {})

    print(cpu_name())
    print("case\tprecision\tlocusfit\tpeer\tpeer_variant\tratio", flush=True)
    for case in map(Case.parse, cases):
        for precision in args.precisions.split(","):
            ours = 0.0
            peer: dict[str, float] = {}
            for ranks in sorted({1, CORES}):
                ours = max(ours, time_locusfit(args, case, precision, ranks))
                peer |= time_peer(args, case, precision, ranks)
            best = max(peer, key=peer.__getitem__)
            figures = f"{ours:.0f}\t{peer[best]:.0f}\t{best}\t{ours / peer[best]:.2f}"
            print(f"{case.name}\t{precision}\t{figures}", flush=True)


if __name__ == "__main__":
    main()
