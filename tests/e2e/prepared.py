"""Makes input files, and reads data sets the way docs/formats.md describes."""

import json
import random
from dataclasses import dataclass

import h5py
import numpy as np

SPLITS = ("train", "valid", "test")


def random_bases(seed, length, gc=0.5):
    weights = [1 - gc, gc, gc, 1 - gc]
    return "".join(random.Random(seed).choices("ACGT", weights, k=length))


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def fasta(records):
    return "".join(f">{name}\n{bases}\n" for name, bases in records.items())


def table(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


GENOME = {
    "chr2L": random_bases(1, 30_000),
    "chr2R": random_bases(2, 20_250),
    "chrM": random_bases(3, 2_000),
}
SITES = [
    (name, start, start + 20)
    for name, bases in GENOME.items()
    for start in range(500, len(bases) - 500, 1_100)
]


@dataclass
class Window:
    name: str
    split: str
    shard: str
    chromosome: str | None
    start: int
    group: int
    shifts: tuple[int, int]
    stored: str  # With flanks.
    labels: list[int]
    track: np.ndarray  # Runs, as are the next two.
    site: np.ndarray
    masked: np.ndarray


def read_shard(path, split, chromosomes):
    with h5py.File(path) as file:
        shard = {name: array[()] for name, array in file.items()}
    letters = np.frombuffer(b"ACGTN", "S1")[shard["bases"]]
    for row, name in enumerate(shard["names"]):
        yield Window(
            name.decode(),
            split,
            path.name,
            [*chromosomes, None][shard["chromosomes"][row]],
            int(shard["starts"][row]),
            int(shard["groups"][row]),
            (int(shard["min_shifts"][row]), int(shard["max_shifts"][row])),
            letters[row].tobytes().decode() if len(letters) else "",
            shard["labels"][row].tolist(),
            *(
                shard[f"{kind}_runs"][slice(*shard[f"{kind}_offsets"][row : row + 2])]
                for kind in ("track", "site", "masked")
            ),
        )


class Data:
    def __init__(self, folder):
        self.folder = folder
        self.manifest = json.loads((folder / "manifest.json").read_text())
        self.id = self.manifest["id"]
        self.schema = self.manifest["schema"]
        self.notes = "\n".join(self.manifest["notes"])
        self.windows = [
            window
            for split in SPLITS
            for shard in self.manifest["splits"][split]["shards"]
            for window in read_shard(folder / shard["file"], split, self.manifest["chromosomes"])
        ]
        self.by_name = {window.name: window for window in self.windows}

    def select(self, split=None, label=None):
        return [
            w for w in self.windows if split in (None, w.split) and label in (None, w.labels[0])
        ]

    def dense(self, runs, channel=0):
        """One channel of a window's runs, base by base, with the flanks."""
        values = np.zeros(self.schema["window"] + 2 * self.schema["flank"], np.float32)
        for run in runs[runs["channel"] == channel]:
            values[run["start"] : run["end"]] = run["value"]
        return values


class Desk:
    """A folder with GENOME and SITES, in which a test writes more inputs and prepares them."""

    def __init__(self, locusfit, folder):
        self.locusfit = locusfit
        self.folder = folder
        self.made = 0
        self.genome = self.file("genome.fa", fasta(GENOME))
        self.sites = self.file("sites.bed", table(SITES))

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def prepare(self, *arguments, **options):
        self.made += 1
        output = self.folder / f"data{self.made}"
        self.locusfit("prepare", "-o", output, *arguments, **options)
        return Data(output)

    def refusal(self, *arguments, **options):
        """The message of a `prepare` that must fail and leave nothing behind."""
        before = set(self.folder.iterdir())
        message = self.locusfit.refusal("prepare", "-o", self.folder / "no", *arguments, **options)
        assert set(self.folder.iterdir()) == before
        return message
