"""Every command that reads a format takes the same untidy files, and refuses the same faulty ones.

test_inputs.py goes through the single habits and faults with `prepare`.
"""

import gzip
import itertools
from pathlib import Path

import pytest
from prepared import fasta, table
from study import SMALL_TAD

REGIONS = [("chr4", 10_000, 10_400), ("chr4", 20_000, 20_400), ("chr3", 100_000, 100_400)]
MATRIX = [(16, 0, 4, 0), (0, 20, 0, 0), (0, 0, 20, 0), (10, 0, 0, 10), (0, 2, 0, 18)]

# By what they read. A word in braces is a file, and `out` is where the results go.
COMMANDS = {
    "prepare windows": "prepare -o out --genome {genome} --positives {sites} --blacklist {regions}"
    " --negatives {negatives} --window 100",
    "prepare domains": "prepare -o out --genome {genome} --domains {sites} --window 100",
    "prepare tiles": "prepare -o out --chrom-sizes {sizes} --labels {sites} --tracks {list}",
    "train": "train -c {config} --data {data} -o out",
    "sweep": "sweep -c {config} --data {data} -o out --dry-run",
    "evaluate": "evaluate {calls} --data {tiles} --json",
    "predict sequences": "predict {window_run} --sequences {windows} -o out/scores.tsv",
    "predict genome": "predict {tile_run} --genome {genome} --tracks {list} --regions {regions}"
    " -o out/scores.bedGraph",
    "explain sequences": "explain {window_run} --sequences {windows} --steps 2 -o out",
    "explain regions": "explain {tile_run} --genome {genome} --tracks {list} --regions {regions}"
    " --steps 2 -o out",
    "variants": "variants {tile_run} --genome {genome} --tracks {list} --vcf {vcf} -o out/v.tsv",
    "motifs": "motifs {window_run} --database {motifs} --max-q 1 --max-windows 50 -o out",
}
NAME_THEIR_INPUTS = {".json", ".html"}


def from_windows(text):
    return ("\ufeff" + text.replace("\n", "\r\n\r\n").rstrip()).encode()


def untidy_fasta(records):
    def ragged(bases):
        cuts = [0, *range(7, len(bases), 73), len(bases)]
        return "\n".join(bases[a:b] for a, b in itertools.pairwise(cuts))

    text = fasta({f"{name} a note": ragged(bases.lower()) for name, bases in records.items()})
    return gzip.compress(from_windows(text), 1)


def untidy_table(rows):
    """As a German spreadsheet saves it: unsorted, twice over, and without "chr"."""
    cells = [
        (f'"{name[3:]}"', f"{start},0", "1e+05" if end == 100_000 else end, *rest)
        for name, start, end, *rest in rows[::-1] * 2
    ]
    heading = "My table;;\nbrowser hide all\ntrack name=x\n# note\n;;\nchrom;start;end\n"
    return from_windows(heading + table(cells, ";") + "Total;;12\n")


def read_rows(text):
    return [
        (name, int(a), int(b), *rest) for name, a, b, *rest in map(str.split, text.splitlines())
    ]


@pytest.fixture(scope="module")
def files(study, tmp_path_factory):
    """The clean and the untidy form of every input, by its word in COMMANDS."""
    folders = [tmp_path_factory.mktemp("clean"), tmp_path_factory.mktemp("x") / "mes données"]
    folders[1].mkdir()
    forms = [{}, {}]

    def add(word, name, *contents):
        for form, folder, content in zip(forms, folders, contents, strict=True):
            form[word] = folder / name
            form[word].write_bytes(content.encode() if isinstance(content, str) else content)

    genome = study.chromosomes
    windows = {f"w{n}": genome[name][a:b] for n, (name, a, b) in enumerate(REGIONS)}
    add("genome", "genome.fa", fasta(genome), untidy_fasta(genome))
    add("windows", "windows.fa", fasta(windows), untidy_fasta(windows))
    sizes = [(name, len(bases)) for name, bases in genome.items()]
    total = ("Total", sum(size for _, size in sizes))
    add("sizes", "sizes", table(sizes), from_windows(table([("name", "size"), *sizes, total], ",")))
    sites = read_rows((study.inputs / "boundaries.bed").read_text())
    negatives = [
        (name, 100_000 - a, 100_000 - a) for name in genome for a in range(0, 80_000, 7_001)
    ]
    for word, rows in {"sites": sites, "regions": REGIONS, "negatives": negatives}.items():
        add(word, f"{word}.bed", table(rows), untidy_table(rows))
    names = []
    for path in sorted(study.tracks.iterdir()):
        rows = read_rows(gzip.decompress(path.read_bytes()).decode())
        add(
            "calls" if path.name.startswith("active") else "track",
            path.stem,
            table(rows),
            untidy_table(rows),
        )
        names.append(path.stem)
    add(
        "list",
        "list.txt",
        "\n".join(names),
        from_windows("\n".join(n.split(".")[0] for n in names)),
    )
    keys = "".join(f"{key[6:]} = {value}\n" for key, value in SMALL_TAD.items())
    config = f"[model]\n{keys}[train]\nepochs = 1\n"
    add("config", "config.ini", config, from_windows(config))

    head = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    calls = [
        (n, a + 1, ".", genome[n][a], "AC"[genome[n][a] == "A"], *"...") for n, a, _ in REGIONS
    ]
    add("vcf", "v.vcf", head + table(calls), from_windows(head + table(calls).replace("chr", "")))
    shares = table([[count / 20 for count in column] for column in MATRIX], " ")
    meme = f"MEME version 4\nMOTIF m1 x\nletter-probability matrix: w= 5 nsites= 20.0\n{shares}"
    counts = zip("ACGT", zip(*MATRIX, strict=True), strict=True)
    jaspar = ">m1 x\n" + table([(base, "[", *row, "]") for base, row in counts], " ")
    add("motifs", "motifs.txt", meme, from_windows(jaspar))

    made = {"data": study.windows, "tiles": study.tiles}
    made |= {"window_run": study.window_run, "tile_run": study.tile_run}
    return [form | made for form in forms]


def words_of(command, paths):
    return [word.format(**paths) for word in COMMANDS[command].split()]


@pytest.mark.parametrize("command", COMMANDS)
def test_untidy_files_give_the_same_results(locusfit, files, tmp_path_factory, command):
    def results(paths):
        folder = tmp_path_factory.mktemp("work")
        printed = locusfit(*words_of(command, paths), cwd=folder).stdout
        wanted = "model.h5" if command == "train" else "*.*"  # The others hold times.
        written = (p for p in folder.rglob(wanted) if p.suffix not in NAME_THEIR_INPUTS)
        return printed, {path.relative_to(folder): path.read_bytes() for path in written}

    clean, untidy = map(results, files)
    assert any(clean) and clean == untidy


TWO_BIT = bytes.fromhex("4327411a 00000000 01000000 00000000") + b"\x01a"
FASTA_FAULTS = [
    (TWO_BIT, ": is a 2bit genome; convert it with UCSC's `twoBitToFa"),
    (gzip.compress(b">chr4\n" + b"ACGT" * 100)[:-9], ": is cut short"),
    (b">chr4\nACGT\nAC1T\n", ":3: '1T'"),
    (b"", ": holds no sequence"),
    (table(REGIONS).encode(), ":1: 'chr4 10000 10400' is not a FASTA header"),
]
BED_FAULTS = [
    (b"chr4\t1\t2\t1\nchr4\t1.23457e+06\t9\t1\n", ":2: start '1.23457e+06' has been rounded"),
    (b"chr4\t9\t5\t1\n", ":1: end 5 is before start 9"),
    (b"chr4\t900000\t900100\t1\n", ":1: end 900100 is past the end of chr4"),
    (b"NC_4\t1\t2\t1\n", ": none of its chromosomes (NC_4) is in the genome (chr1"),
    (bytes.fromhex("ebf28987 04000000"), ": is a bigBed file; convert it"),
]
FAULTS = {
    "genome": [*FASTA_FAULTS, (b">chr4\nAC\n>chr4\nGT\n", ":3: a second chromosome")],
    "windows": FASTA_FAULTS,
    "sizes": [(TWO_BIT, ": is a 2bit genome"), (b"chr1\t9\nchr2\t-9\n", ":2: length '-9'")],
    "list": [(b"\nabsent\n", ":2: this file was read as a list of tracks")],
    "config": [("[model]\n".encode("utf-16"), ": is UTF-16 text")],
    "vcf": [(gzip.compress(b"##fileformat=VCFv4.2\n" * 9)[:-9], ": is cut short")],
    "motifs": [(b"PK\x03\x04\x00", ": is a zip archive")],
} | dict.fromkeys(["sites", "regions", "negatives", "calls"], BED_FAULTS)


@pytest.mark.parametrize(
    ("command", "word"),
    [(name, word) for name in COMMANDS for word in FAULTS if f"{{{word}}}" in COMMANDS[name]],
)
def test_faulty_files_are_refused_and_leave_no_output(locusfit, files, tmp_path, command, word):
    faulty = tmp_path / Path(files[0][word]).name
    for content, message in FAULTS[word]:
        faulty.write_bytes(content)
        words = words_of(command, files[0] | {word: faulty})
        assert f"{faulty}{message}" in locusfit.refusal(*words, cwd=tmp_path)
        assert [path for path in tmp_path.rglob("*") if path.is_file()] == [faulty]


FOLDER_WRITERS = {
    "simulate": "simulate",
    "sweep": "sweep -c {config} --data {data}",
    "baseline": "baseline --data {data}",
    "select-tracks": "select-tracks {tile_run}",
    "ensemble": "ensemble {window_run} {window_run}",
} | {name: COMMANDS[name] for name in ("prepare tiles", "train", "explain sequences", "motifs")}


@pytest.mark.parametrize("command", FOLDER_WRITERS)
def test_an_output_folder_that_holds_something_else_is_refused(locusfit, files, tmp_path, command):
    mine = tmp_path / "out/thesis.tex"
    mine.parent.mkdir()
    mine.write_text("mine")
    words = FOLDER_WRITERS[command].replace(" -o out", "").split()
    message = locusfit.refusal(*(w.format(**files[0]) for w in words), "-o", "out", cwd=tmp_path)
    assert "out: " in message
    assert list(tmp_path.rglob("*")) == [mine.parent, mine] and mine.read_text() == "mine"


def test_calls_may_reach_beyond_the_windows_of_a_fasta_pair(locusfit, study, tmp_path):
    """There, no chromosome's length is known."""
    records = [
        r for split in ("train", "valid", "test") for r in study.records(study.windows, split)
    ]
    for label in (0, 1):
        (tmp_path / f"{label}.fa").write_text(fasta({n: b for n, y, b in records if y == label}))
    locusfit("prepare", "-o", "data", "--positives", "1.fa", "--negatives", "0.fa", cwd=tmp_path)
    calls = tmp_path / "calls.bed"
    calls.write_text((study.inputs / "boundaries.bed").read_text() + "chr1\t900000\t900100\n")
    assert locusfit.json("evaluate", calls, "--data", tmp_path / "data")["auc"] > 0.8
