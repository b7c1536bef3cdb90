"""Runs every command on simulated inputs of one and of ten times the size, and compares the cost.

python bench/scaling.py [--megabases 2] [--only predict variants]

Time is CPU time, which other work on the machine hardly changes. The exit status is 1 if a
command's time or memory grew over 1.5 times as fast as its input.
"""

import argparse
import gzip
import shlex
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from prepare_speed import Cost, measure

GROWTH = 10
WINDOW = 1000
FAST = "--train.epochs=1 --model.kernels=16"
GENOME = "--genome in/genome.fa.gz"

# In an order that makes each one's inputs. A sweep grows in its trials, and so an ensemble.
STEPS = {
    "simulate": "simulate -o in --length {length} --tracks 20",
    "prepare windows": f"prepare -o windows {GENOME} --positives in/boundaries.bed",
    "prepare FASTA": "prepare -o pair --positives 1.fa --negatives 0.fa",
    "prepare tiles": f"prepare -o tiles {GENOME} --labels in/sites.bed --tracks in/tracks",
    "inspect": "inspect tiles",
    "train windows": f"train -c tad-paper --data windows -o run {FAST}",
    "train tiles": f"train -c zdna --data tiles -o tile-run {FAST} --model.lstm_layers=0",
    "sweep": f"sweep -c tad-paper --data ../1/windows -o sweep {FAST} --train.seed={{seeds}}",
    "status": "status sweep",
    "evaluate windows": "evaluate run",
    "evaluate tiles": "evaluate tile-run",
    "predict FASTA": "predict run --sequences 1.fa -o scores.tsv",
    "predict genome": f"predict tile-run {GENOME} --tracks in/tracks -o scores.bw",
    "export": "export run -o model.onnx",
    "ensemble": "ensemble sweep --best {twice} -o ensemble",
    "baseline": "baseline --data windows -o baselines --k 6 --models logistic-all,forest,boosted",
    "motifs": "motifs run -o motifs",
    "explain": "explain run --sequences 1.fa -o explained --steps 4",
    "variants": f"variants run {GENOME} --vcf sites.vcf -o variants.tsv",
    "select-tracks": "select-tracks tile-run -o selected --counts 2",
    "report run": "report run -o run.html",
    "report sweep": "report sweep -o sweep.html",
}
NEEDED = ["simulate", "prepare windows", "prepare tiles", "train windows", "train tiles", "sweep"]


def write_queries() -> None:
    """A FASTA pair and a VCF, each with an entry for every boundary."""
    records = gzip.decompress(Path("in/genome.fa.gz").read_bytes()).decode().split(">")[1:]
    genome = {name: "".join(lines) for name, *lines in map(str.split, records)}
    rows = Path("in/boundaries.bed").read_text().splitlines()
    sites = [(n, int(a)) for n, a, _ in map(str.split, rows)]
    for label, shift in ((1, 0), (0, -WINDOW - 200)):
        places = [(name, max(start + shift, 0)) for name, start in sites]
        text = (f">{n}:{a}-{a + WINDOW}\n{genome[n][a : a + WINDOW]}\n" for n, a in places)
        Path(f"{label}.fa").write_text("".join(text))
    head = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    calls = (f"{n}\t{a + 1}\t.\t{genome[n][a]}\t{genome[n][a]}A\t.\t.\t.\n" for n, a in sites)
    Path("sites.vcf").write_text(head + "".join(calls))


def run_step(name: str, times: int, options: argparse.Namespace, work: Path) -> Cost:
    length = int(options.megabases * times * 1e6 / 4)
    seeds = ",".join(map(str, range(2 * times)))
    words = shlex.split(STEPS[name].format(length=length, seeds=seeds, twice=2 * times))
    (work / str(times)).mkdir(exist_ok=True)
    with chdir(work / str(times)):
        cost = measure([options.locusfit.resolve(), *words])
        if name == "simulate":
            # Apart, since a command's peak memory counts from that of the process that starts it.
            with ProcessPoolExecutor(1) as helper:
                helper.submit(write_queries).result()
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    built = Path(__file__).resolve().parents[1] / "build/bin/locusfit"
    parser.add_argument("--locusfit", type=lambda path: Path(path).resolve(), default=built)
    parser.add_argument("--megabases", type=float, default=2, help="of the smaller genome")
    parser.add_argument("--only", nargs="+", help="commands to measure, beside those they need")
    options = parser.parse_args()

    print("| command | CPU s | ten times | ratio | MB | ten times | ratio |\n" + "|---" * 7 + "|")
    too_costly = []
    with tempfile.TemporaryDirectory() as folder:
        for name in STEPS:
            if options.only and name not in NEEDED and name.split()[0] not in options.only:
                continue
            small, large = (run_step(name, times, options, Path(folder)) for times in (1, GROWTH))
            time, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
            print(
                f"| {name} | {small.cpu:.2f} | {large.cpu:.2f} | {time:.1f} "
                f"| {small.megabytes:.0f} | {large.megabytes:.0f} | {memory:.1f} |",
                flush=True,
            )
            if max(time, memory) > 1.5 * GROWTH:
                too_costly.append(name)
    if too_costly:
        raise SystemExit(f"grew faster than their input: {', '.join(too_costly)}")


if __name__ == "__main__":
    main()
