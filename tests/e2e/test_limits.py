"""Input beyond a limit of docs/limits.md is refused within a cap on memory and CPU time."""

import gzip
import resource

import pytest
from prepared import SITES, table

ENDLESS = 2_000  # Megabytes in a file that must not be read into memory.


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def endless(start, filler):
    return gzip.compress(start) + gzip.compress(filler * ((1 << 20) // len(filler))) * ENDLESS


@pytest.fixture
def refusal(desk):
    return lambda *words, **more: desk.refusal(*words, "--threads", 2, preexec_fn=cap, **more)


def test_window(desk, refusal):
    sites = ["--genome", desk.genome, "--positives", desk.sites]
    assert "1 to 1000000 bases" in refusal(*sites, "--window", 1_000_001, status=2)
    assert "0 to 1000000" in refusal(*sites, "--flank", 1_000_001, status=2)
    long = desk.file("p.fa.gz", endless(b">a\n", b"A"))
    assert "over 1000000 bases" in refusal("--positives", long, "--negatives", long)


def test_windows(desk, refusal):
    sizes = desk.file("sizes", "chr2L\t4000000000\n")
    inputs = ["--chrom-sizes", sizes, "--tracks", desk.sites]
    assert "more than 50000000 windows" in refusal(*inputs, "--labels", desk.sites, "--tile", 10)
    many = desk.file("many.bed", table(("chr2L", at, at) for at in range(6_000)))
    message = refusal(*inputs, "--positives", many, "--negative-ratio", 10_000)
    assert "more than 50000000 windows" in message


def test_tracks_and_labels(desk, refusal):
    listed = desk.file("list", "".join(f"t{n}.bw\n" for n in range(100_001)))
    inputs = ["--genome", desk.genome, "--labels", desk.sites]
    assert "more than 100000 tracks" in refusal(*inputs, "--tracks", listed)
    assert "at most 1000 labels" in refusal(*inputs, *range(1_000), status=2)


def test_chromosomes(desk, refusal):
    names = range(2_000_001)
    genome = desk.file("many.fa", "".join(f">scaffold_{n}\nA\n" for n in names))
    message = refusal("--genome", genome, "--positives", desk.sites)
    assert "many.fa:4000001: there are more than 2000000 chromosomes" in message
    for row, cause in [
        ("a\t4294967296", "is above 4294967295"),
        ("a" * 1001 + "\t9", "1000 bytes"),
    ]:
        inputs = ["--labels", desk.sites, "--tracks", desk.sites]
        assert cause in refusal("--chrom-sizes", desk.file("sizes", row), *inputs)


@pytest.mark.parametrize(
    ("option", "name", "start"),
    [
        ("--positives", "a.bed.gz", table(SITES[:1])),
        ("--tracks", "a.bedGraph.gz", "\n"),
        ("--tracks", "list.gz", "\n"),
        ("--genome", "a.fa.gz", "\n>"),
    ],
)
def test_line_length(desk, refusal, option, name, start):
    inputs = {"--genome": desk.genome, "--positives": desk.sites, "--window": 100}
    inputs[option] = desk.file(name, endless(start.encode(), b"x"))
    message = refusal(*(word for pair in inputs.items() for word in pair))
    assert f"{name}:2: the line is longer than a megabyte" in message


def test_more_threads_than_the_memory_allows(desk):
    inputs = ["--genome", desk.genome, "--positives", desk.sites, "--threads", 4_096]
    assert "cannot start 4096 threads" in desk.refusal(*inputs, preexec_fn=cap)


def test_motif_width(locusfit, study, desk):
    wide = desk.file(
        "wide.meme", endless(b"MEME version 4\nMOTIF a\nletter-probability matrix:\n", b"1 0 0 0\n")
    )
    words = ["motifs", study.window_run, "--database", wide, "-o", desk.folder / "motifs"]
    assert "wider than 1000" in locusfit.refusal(*words, preexec_fn=cap)


def test_config_size(locusfit, desk):
    config = desk.file("a.ini", endless(b"", b"; note\n"))
    message = locusfit.refusal("sweep", "-c", config, "--dry-run", preexec_fn=cap)
    assert "a.ini:" in message and "too long" in message


def test_grid_size(locusfit):
    values = ",".join(map(str, range(1, 1_001)))
    axes = [f"--model.{key}={values}" for key in ("kernels", "kernel_length", "lstm_units")]
    message = locusfit.refusal("sweep", "-c", "tad-paper", "--dry-run", *axes, preexec_fn=cap)
    assert "1000000000 trials" in message and "up to 20000" in message


@pytest.mark.parametrize(
    ("window", "length", "cause"), [(5_000, 1001, "parameters"), (100_000, 1, "activations")]
)
def test_model_size(locusfit, desk, window, length, cause):
    sizes = desk.file("sizes", "chr2L\t9000000\n")
    sites = desk.file("s.bed", table(("chr2L", at, at + 9) for at in range(0, 9_000_000, 400_000)))
    inputs = ["--chrom-sizes", sizes, "--positives", sites, "--tracks", sites, "--window", window]
    model = ["--model.kernels=4096", f"--model.kernel_length={length}"]
    words = ["train", "-c", "tad-paper", "--data", desk.prepare(*inputs).folder, *model]
    message = locusfit.refusal(*words, "-o", desk.folder / "run", preexec_fn=cap)
    assert f"more than 250000000 {cause}" in message
    assert not (desk.folder / "run").exists()
