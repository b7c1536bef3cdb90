"""A small simulated genome with data sets and trained models, each made when first asked for."""

import gzip
from functools import cached_property

import h5py
import numpy as np

TILE = 500
SMALL_TAD = {"model.kernels": 12, "model.lstm_units": 6, "model.architecture": "2layerCNN_LSTM"}
SMALL_ZDNA = {"model.kernels": 16, "model.track_channels": 4, "model.strides": "2 2 1"}
SMALL_ZDNA["model.lstm_layers"] = 0


def options(settings):
    return [f"--{key}={value}" for key, value in settings.items()]


def one_hot(letters):
    codes = np.frombuffer(letters.upper().encode(), np.uint8)
    return (codes[:, None] == np.frombuffer(b"ACGT", np.uint8)).astype(np.float32)


def parse_fasta(text):
    """(words of the header, letters) of each record."""
    records = (record.partition("\n") for record in text.split(">")[1:])
    return [(header.split(), letters.replace("\n", "")) for header, _, letters in records]


def stored(run, name, file="checkpoint.h5"):
    with h5py.File(run / file) as arrays:
        return arrays[name][:]


class Study:
    def __init__(self, locusfit, folder):
        self.locusfit = locusfit
        self.folder = folder
        self.inputs = folder / "inputs"
        locusfit("simulate", "-o", self.inputs, "--length", 200_150, "--tracks", 4)
        self.genome = self.inputs / "genome.fa.gz"
        self.tracks = self.inputs / "tracks"
        self.sites = self.inputs / "sites.bed"

    def prepare(self, name, *arguments):
        self.locusfit("prepare", "-o", self.folder / name, "--test-chroms", "chr4", *arguments)
        return self.folder / name

    def prepare_tiles(self, name, *arguments):
        return self.prepare(name, "--tile", TILE, "--valid-chroms", "chr3", *arguments)

    def train(self, config, data, run, settings, **keywords):
        arguments = ["-c", config, "--data", data, "-o", run, *options(settings)]
        self.locusfit("train", *arguments, **keywords)
        return run

    @cached_property
    def windows(self):
        inputs = ["--genome", self.genome, "--domains", self.inputs / "domains.bed"]
        return self.prepare("windows", *inputs, "--window", 400, "--valid-chroms", "chr3")

    @cached_property
    def tiles(self):
        inputs = ["--genome", self.genome, "--labels", self.sites, "--tracks", self.tracks]
        return self.prepare_tiles("tiles", *inputs)

    @cached_property
    def window_run(self):
        settings = SMALL_TAD | {"train.epochs": 6}
        return self.train("tad-paper", self.windows, self.folder / "window run", settings)

    @cached_property
    def tile_run(self):
        settings = SMALL_ZDNA | {"train.epochs": 150, "train.patience": 150}
        settings |= {"train.learning_rate": 0.01, "augment.track_dropout": 0}
        return self.train("zdna", self.tiles, self.folder / "tile run", settings)

    def records(self, data, split):
        """(name, label, letters) of a split's windows."""
        return [
            (words[0], int(words[1].removeprefix("label=")), letters)
            for words, letters in parse_fasta(self.locusfit("inspect", data, "--fasta").stdout)
            if words[2] == f"split={split}"
        ]

    @cached_property
    def chromosomes(self):
        text = gzip.decompress(self.genome.read_bytes()).decode()
        return {words[0]: letters for words, letters in parse_fasta(text)}

    def signal(self, path, chromosome):
        """A BED or bedGraph file's value at each base."""
        values = np.zeros(len(self.chromosomes[chromosome]), np.float32)
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            for name, start, end, *rest in map(str.split, file):
                if name == chromosome:
                    values[int(start) : int(end)] = rest[0] if ".bedGraph" in path.suffixes else 1
        return values

    def dense_inputs(self, chromosome, starts, tracks=None):
        """What an ONNX model reads for the tiles at `starts`."""
        paths = sorted((tracks or self.tracks).iterdir())
        inputs = {
            "sequence": one_hot(self.chromosomes[chromosome]),
            "tracks": np.stack([self.signal(path, chromosome) for path in paths], 1),
        }
        return {name: np.stack([x[s : s + TILE] for s in starts]) for name, x in inputs.items()}

    def onnx(self, run, output="probability"):
        """Exports and checks a run's model, and returns it as a function of its inputs."""
        import onnx
        import onnxruntime

        self.locusfit("export", run, "-o", run / "model.onnx")
        onnx.checker.check_model(run / "model.onnx", full_check=True)
        session = onnxruntime.InferenceSession(run / "model.onnx")
        names = [entry.name for entry in session.get_inputs()]
        return lambda inputs: session.run([output], {n: inputs[n] for n in names})[0]
