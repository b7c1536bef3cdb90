"""Times `locusfit prepare`: on tiles with tracks against zcat, and on sites against bedtools.

python bench/prepare_speed.py --genome g.fa.gz --labels sites.bed --tracks tracks/
python bench/prepare_speed.py --megabases 63 630     # simulated, with 1,030 tracks
python bench/prepare_speed.py --bedtools 10 300      # simulated genomes of so many megabases
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

Command = list[str | Path]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # Resident, at the peak.


def measure(command: Command) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            log.seek(0)
            raise SystemExit(log.read())
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def compare_with_bedtools(megabases: int, work: Path, options: argparse.Namespace) -> None:
    """bedtools is handed the windows that `prepare` chose, and needs a genome unpacked first."""

    def shell(script: str) -> float:
        settings: Command = ["env", "-C", work, f"locusfit={options.locusfit.resolve()}"]
        return measure([*settings, "sh", "-ec", script]).wall

    work.mkdir()
    every = max(megabases // 30, 1)  # Larger genomes do not get ever more sites.
    shell(f"""
        "$locusfit" simulate -o in --length {megabases * 10**6 // 4} --tracks 2
        mv in/genome.fa.gz bgzip.fa.gz; zcat bgzip.fa.gz > plain.fa; gzip -1 < plain.fa > gzip.fa.gz
        awk 'NR % {every} == 0' in/boundaries.bed > sites.bed
        "$locusfit" prepare -o data --genome plain.fa --positives sites.bed
        "$locusfit" inspect data --fasta |
            awk -F '[>: -]' -v OFS='\\t' 'NF > 1 {{print $2, $3, $4}}' > windows.bed
        rm -r in; sync""")
    for genome in ("plain.fa", "bgzip.fa.gz", "gzip.fa.gz"):
        extract = "bedtools getfasta -bed windows.bed -fo out.fa -fi"
        unpack = f"zcat {genome} > out.genome; {extract} out.genome"
        ours, theirs = [], []
        for _ in range(options.repeats):
            shell("rm -rf data out.* *.fai")
            ours.append(
                shell(f'"$locusfit" prepare -o data --genome {genome} --positives sites.bed')
            )
            theirs.append(shell(unpack if genome.endswith(".gz") else f"{extract} {genome}"))
        prepare, bedtools = statistics.median(ours), statistics.median(theirs)
        print(f"{megabases:5} Mb {genome:<12} prepare {prepare:.3f} s, bedtools {bedtools:.3f} s")
    shutil.rmtree(work)


def compare(
    name: str, genome: Path, labels: Path, tracks: Path, work: Path, options: argparse.Namespace
) -> None:
    data = work / "data"
    prepare: Command = [options.locusfit, "prepare", "-o", data, "--genome", genome]
    prepare += ["--labels", labels, "--tracks", tracks]
    unzipping, preparing, memory, disk = [], [], 0.0, 0.0
    for _ in range(options.repeats):
        unzipping.append(measure(["zcat", "-f", genome, labels, *tracks.iterdir()])[0])
        seconds, _, megabytes = measure(prepare)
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
    parser.add_argument("--bedtools", type=int, nargs="+", default=[], metavar="MEGABASES")
    parser.add_argument("--simulated-tracks", type=int, default=1030)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    given = (options.genome, options.labels, options.tracks)
    if not all(given) and (any(given) or not options.megabases + options.bedtools):
        parser.error("give --genome, --labels and --tracks, or --megabases, or --bedtools")

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for megabases in options.bedtools:
            compare_with_bedtools(megabases, work / "sites", options)
        if all(given) or options.megabases:
            print("input                 zcat s  prepare s  ratio  memory MB  data MB")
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
