"""Measures sweeps: what the queue costs, how workers scale, and what halving saves.

python bench/sweep.py queue [--trials 1776] [--workers 64]
python bench/sweep.py operations --trials 444 [--workers 64]      # needs strace
python bench/sweep.py scaling
python bench/sweep.py halving --data DATA --keep FOLDER           # resumes in FOLDER
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
Words = list[str | Path]


def run_all(command: Words, copies: int = 1) -> tuple[float, float]:
    """The seconds on the clock and on the CPUs that so many copies take together."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, cpu = time.monotonic(), cpu_seconds()
    quiet = subprocess.DEVNULL
    jobs = [subprocess.Popen(command, stdout=quiet, stderr=quiet) for _ in range(copies)]
    if any([job.wait() for job in jobs]):
        raise SystemExit(f"failed: {command}")
    return time.monotonic() - start, cpu_seconds() - cpu


def random_data(locusfit: Path, folder: Path, windows: int, length: int) -> Path:
    chance = random.Random(1)
    command: Words = [locusfit, "prepare", "-o", folder / "data"]
    for kind in ["positives", "negatives"]:
        letters = ("".join(chance.choices("ACGT", k=length)) for _ in range(windows // 2))
        (folder / kind).write_text("".join(f">{kind}{n}\n{x}\n" for n, x in enumerate(letters)))
        command += [f"--{kind}", folder / kind]
    run_all(command)
    return folder / "data"


def seeds_sweep(locusfit: Path, data: Path, output: Path, trials: int) -> Words:
    seeds = ",".join(map(str, range(trials)))
    command: Words = [locusfit, "sweep", "-c", "tad-paper", "--data", data, "-o", output]
    return [*command, f"--train.seed={seeds}", "--parallel=1", "--sweep.finalists=1"]


def trivial_sweep(locusfit: Path, folder: Path, trials: int) -> Words:
    command = seeds_sweep(locusfit, random_data(locusfit, folder, 40, 60), folder / "sweep", trials)
    return [*command, "--model.architecture=1layerCNN", "--model.kernels=1", "--train.epochs=1"]


def queue(options: argparse.Namespace, folder: Path) -> None:
    """All that the workers do counts, from starting up to each trial's training and files."""
    clock, cpu = run_all(trivial_sweep(options.locusfit, folder, options.trials), options.workers)
    scale = 1000 / options.trials
    print(f"a trial: {clock * scale:.1f} ms on the clock, {cpu * scale:.1f} ms of CPU")


def operations(options: argparse.Namespace, folder: Path) -> None:
    trace: Words = ["strace", "-ff", "--seccomp-bpf", "-e", "trace=%file", "-o", folder / "trace"]
    run_all(trace + trivial_sweep(options.locusfit, folder, options.trials), options.workers)
    calls = [line for path in folder.glob("trace.*") for line in path.read_text().splitlines()]
    count = sum("/sweep/journal" in line or "/sweep/workers" in line for line in calls)
    print(f"{count} calls on the queue's files, {count / options.trials:.0f} a trial")


def scaling(options: argparse.Namespace, folder: Path) -> None:
    data = random_data(options.locusfit, folder, 1000, 1000)
    seconds = []
    for workers in [1, 2]:
        command = seeds_sweep(options.locusfit, data, folder / f"{workers}", 32)
        seconds.append(run_all([*command, "--train.epochs=1"], workers)[0])
    print(f"one worker {seconds[0]:.2f} s, two {seconds[1]:.2f} s: {seconds[0] / seconds[1]:.2f}x")


def halving(options: argparse.Namespace, folder: Path) -> None:
    for name, value in [("full", "false"), ("halving", "true")]:
        output = (options.keep or folder) / name
        command = [options.locusfit, "sweep", "-c", HERE / "sweep-grid.ini", "-o", output]
        run_all([*command, "--data", options.data, f"--sweep.halving={value}"])
        status = json.loads((output / "summary.json").read_text())
        winner = status["leaders"][0]
        auc = winner["valid"]["auc"]
        print(f"{name}: {status['epochs']} epochs, validation AUC {auc:.4f}, {winner['settings']}")


def main() -> None:
    benchmarks = {task.__name__: task for task in [queue, operations, scaling, halving]}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--locusfit", type=Path, default=HERE.parent / "build/bin/locusfit")
    parser.add_argument("--trials", type=int, default=1776)
    parser.add_argument("--workers", type=int, default=64)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    if options.benchmark == "halving" and not options.data:
        parser.error("halving needs --data")
    with tempfile.TemporaryDirectory() as folder:
        benchmarks[options.benchmark](options, Path(folder))


if __name__ == "__main__":
    main()
