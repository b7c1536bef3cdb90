"""Times `locusfit prepare` on tiles with tracks, against zcat of the same inputs.

python bench/prepare_speed.py --genome g.fa.gz --labels sites.bed --tracks tracks/
python bench/prepare_speed.py --megabases 63 630     # simulated, with 1,030 tracks
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

Command = list[str | Path]


def measure(command: Command) -> tuple[float, float]:
    """Wall seconds, and peak resident megabytes."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            log.seek(0)
            raise SystemExit(log.read())
    return seconds, usage.ru_maxrss * 1024 / 1e6


def compare(
    name: str, genome: Path, labels: Path, tracks: Path, work: Path, options: argparse.Namespace
) -> None:
    data = work / "data"
    prepare: Command = [options.locusfit, "prepare", "-o", data, "--genome", genome]
    prepare += ["--labels", labels, "--tracks", tracks]
    unzipping, preparing, memory, disk = [], [], 0.0, 0.0
    for _ in range(options.repeats):
        unzipping.append(measure(["zcat", "-f", genome, labels, *tracks.iterdir()])[0])
        seconds, megabytes = measure(prepare)
        preparing.append(seconds)
        memory = max(memory, megabytes)
        disk = sum(path.stat().st_size for path in data.iterdir()) / 1e6
        shutil.rmtree(data)
    zcat, ours = statistics.median(unzipping), statistics.median(preparing)
    print(f"{name:<20}{zcat:8.2f}{ours:11.2f}{ours / zcat:7.2f}{memory:11.0f}{disk:9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    built = Path(__file__).parents[1] / "build/bin/locusfit"
    parser.add_argument("--locusfit", type=Path, default=built)
    parser.add_argument("--genome", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--tracks", type=Path, help="a folder of text tracks")
    parser.add_argument("--megabases", type=int, nargs="+", default=[], help="genomes to simulate")
    parser.add_argument("--simulated-tracks", type=int, default=1030)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    given = (options.genome, options.labels, options.tracks)
    if not all(given) and (any(given) or not options.megabases):
        parser.error("give --genome, --labels and --tracks, or --megabases")

    print(f"{'input':<20}{'zcat s':>8}{'prepare s':>11}{'ratio':>7}{'memory MB':>11}{'data MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if all(given):
            compare(options.genome.name, *given, work, options)
        for megabases in options.megabases:
            made = work / "simulated"
            sizes = ["--chromosomes=8", f"--length={megabases * 10**6 // 8}"]
            tracks = f"--tracks={options.simulated_tracks}"
            measure([options.locusfit, "simulate", "-o", made, *sizes, tracks])
            inputs = (made / "genome.fa.gz", made / "sites.bed", made / "tracks")
            compare(f"simulated {megabases} Mb", *inputs, work, options)
            shutil.rmtree(made)


if __name__ == "__main__":
    main()
