"""Times whole commands as users call them, on simulated data, and prints each with its yardstick.

Each side of a comparison counts with the best of its turns.

    commands.py [--locusfit PATH]
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compare import CORES, HERE, cpu_name, mpirun

LENGTH = 2_500_000  # Of each of the four chromosomes.


def run(*words: object) -> tuple[float, float, str]:
    """Seconds, peak megabytes and standard output."""
    start = time.perf_counter()
    command = [str(word) for word in words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def speed(*words: object) -> float:
    return json.loads(run(*words, "-c", "tad-paper", "--json", "--seconds=2")[2])["samples_per_s"]


def fastest(*words: object, leftovers: str = "") -> float:
    """Seconds of the best of nine runs, each without the files that match `leftovers`."""
    times = []
    for _ in range(9):
        for path in Path().glob(leftovers) if leftovers else []:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        times.append(run(*words)[0])
    return min(times)


def time_preparing(locusfit: str) -> None:
    Path("genome.fa").write_bytes(gzip.decompress(Path("in/genome.fa.gz").read_bytes()))
    inputs = ["--genome", "genome.fa", "--positives", "in/boundaries.bed"]
    ours = fastest(locusfit, "prepare", "-o", "data", *inputs, leftovers="data")
    fasta = run(locusfit, "inspect", "data", "--fasta")[2]
    names = [line[1:].split()[0] for line in fasta.splitlines() if line.startswith(">")]
    Path("windows.bed").write_text(
        "".join(n.replace(":", "\t").replace("-", "\t") + "\n" for n in names)
    )
    inputs = ["-fi", "genome.fa", "-bed", "windows.bed"]
    theirs = fastest("bedtools", "getfasta", *inputs, "-fo", "x.fa", leftovers="*.fai")
    print(
        f"prepare {ours:.3f} s; bedtools getfasta of the same {len(names)} windows {theirs:.3f} s"
    )


def time_training(locusfit: str) -> None:
    bench = [locusfit, "bench", "--data", "data"]
    commands = [[*bench, "--train.threads=1"], bench, [*mpirun(CORES), *bench]]
    turns = [[speed(*command) for command in commands] for _ in range(3)]
    one, threads, ranks = (max(rates) for rates in zip(*turns, strict=True))
    print(
        f"against one core: {CORES} threads {threads / one:.2f}x, as many ranks {ranks / one:.2f}x"
    )

    settings = ["-c", "tad-paper", "--train.epochs=5"]
    seconds, memory, _ = run(locusfit, "train", "--data", "data", "-o", "run", *settings)
    splits = json.loads(run(locusfit, "inspect", "data", "--json")[2])["splits"]
    steps = 5 * splits["train"]["samples"] / threads
    print(
        f"train {seconds:.2f} s, of which its steps {steps:.2f} s: {seconds / steps - 1:.0%} extra"
    )
    peer = ["tad", "--variants=nhwc", "--precisions=fp32", "--seconds=0.5"]
    theirs = run(sys.executable, HERE / "peer.py", *peer)[1]
    print(f"peak memory {memory:.0f} MB; the peer {theirs:.0f} MB")


def time_scanning(locusfit: str) -> None:
    Path("chr1.bed").write_text(f"chr1\t0\t{LENGTH}\n")
    inputs = ["--genome", "genome.fa", "--regions", "chr1.bed", "--step", 40]
    shared = apart = 0.0
    for _ in range(3):
        seconds = run(locusfit, "predict", "run", *inputs, "-o", "scores.bw")[0]
        shared = max(shared, LENGTH / 40 / seconds)
        apart = max(apart, speed(locusfit, "bench", "--predict", "--data", "data"))
    print(f"scan {shared:.0f} windows/s; each apart {apart:.0f}: {shared / apart:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locusfit", type=Path, default=HERE.parent / "build/bin/locusfit")
    locusfit = str(parser.parse_args().locusfit.resolve())
    print(cpu_name())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run(locusfit, "simulate", "-o", "in", "--length", LENGTH)
        time_preparing(locusfit)
        time_training(locusfit)
        time_scanning(locusfit)
        grid = ["-c", "tad-paper", "--model.kernels=4,8", "--train.epochs=1"]
        run(locusfit, "sweep", "--data", "data", "-o", "sweep", *grid)
        for command in (["--help"], ["status", "sweep"], ["inspect", "data"]):
            print(f"{command[0]} {1000 * fastest(locusfit, *command):.0f} ms")


if __name__ == "__main__":
    main()
