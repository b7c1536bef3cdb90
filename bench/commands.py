"""Times whole commands as users call them, on simulated data, and prints each with its yardstick.

commands.py [--locusfit PATH]
"""

import argparse
import gzip
import json
import os
import statistics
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


def time_preparing(locusfit: str) -> None:
    Path("genome.fa").write_bytes(gzip.decompress(Path("in/genome.fa.gz").read_bytes()))
    inputs = ["--genome", "genome.fa", "--positives", "in/boundaries.bed"]
    ours = run(locusfit, "prepare", "-o", "data", *inputs)[0]
    fasta = run(locusfit, "inspect", "data", "--fasta")[2]
    names = [line[1:].split()[0] for line in fasta.splitlines() if line.startswith(">")]
    Path("windows.bed").write_text(
        "".join(n.replace(":", "\t").replace("-", "\t") + "\n" for n in names)
    )
    theirs = run("bedtools", "getfasta", "-fi", "genome.fa", "-bed", "windows.bed", "-fo", "x.fa")[
        0
    ]
    print(
        f"prepare {ours:.3f} s; bedtools getfasta of the same {len(names)} windows {theirs:.3f} s"
    )


def time_training(locusfit: str) -> None:
    bench = [locusfit, "bench", "--data", "data"]
    one, threads = speed(*bench, "--train.threads=1"), speed(*bench)
    ranks = speed(*mpirun(CORES), *bench)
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
    shared = LENGTH / 40 / run(locusfit, "predict", "run", *inputs, "-o", "scores.bw")[0]
    apart = speed(locusfit, "bench", "--predict", "--data", "data")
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
        for command in (["--help"], ["inspect", "data"]):
            seconds = statistics.median(run(locusfit, *command)[0] for _ in range(5))
            print(f"{command[0]} {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
