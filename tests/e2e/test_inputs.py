"""Files as people bring them give the same data set as clean ones, or a clear refusal.

The many spellings of a single BED or FASTA line are in tests/genome.
"""

import gzip
import subprocess

import pytest
from prepared import GENOME, SITES, fasta, random_bases, table


def arguments(desk, genome=None, sites=None):
    return ["--genome", genome or desk.genome, "--positives", sites or desk.sites, "--window", 100]


def from_windows(text):
    return ("\ufeff" + text.replace("\n", "\r\n\r\n").rstrip()).encode()


def bgzip(content):
    return subprocess.run(["bgzip"], input=content, check=True, capture_output=True).stdout


def ragged(bases):
    return "\n".join(
        f"{bases[at : at + 7]}\n{bases[at + 7 : at + 80]}" for at in range(0, len(bases), 80)
    )


CLEAN = fasta(GENOME).encode()
GENOMES = {
    "windows": lambda: from_windows(fasta(GENOME)),
    "ragged": lambda: fasta({f"{n} arm, dm3": ragged(b.lower()) for n, b in GENOME.items()}),
    "gzip": lambda: gzip.compress(CLEAN),
    "joined gzip": lambda: gzip.compress(CLEAN[:999]) + gzip.compress(CLEAN[999:]),
    "bgzip": lambda: bgzip(CLEAN),
}
BEDS = {
    "windows": from_windows(table(SITES)),
    "headers": "Sites\ntrack name=x\nbrowser hide all\n#x\nchrom start end\n" + table(SITES, " "),
    "spreadsheet": table([(f'"{n}"', f"{a}.0", b, "") for n, a, b in SITES] + [("", "")], ";"),
    "pandas": ",chrom,start,end\n" + table([(i, *site) for i, site in enumerate(SITES)], ","),
    "narrowPeak": table([(*site, ".", 0, "-", 3.5, -1, -1, 2) for site in SITES[::-1] * 2]),
    "gzip": gzip.compress(table(SITES).encode()),
}


@pytest.mark.parametrize("form", GENOMES)
def test_a_genome_in_any_form_in_a_read_only_folder(desk, form):
    genome = desk.file("génome files/my genome.fa", GENOMES[form]())
    genome.parent.chmod(0o555)
    assert desk.prepare(*arguments(desk, genome=genome)).id == desk.prepare(*arguments(desk)).id
    assert list(genome.parent.iterdir()) == [genome]


@pytest.mark.parametrize("form", BEDS)
def test_sites_in_any_form(desk, form):
    sites = desk.file("other.bed", BEDS[form])
    assert desk.prepare(*arguments(desk, sites=sites)).id == desk.prepare(*arguments(desk)).id


def test_sites_may_come_through_a_pipe(desk):
    piped = desk.prepare(*arguments(desk, sites="/dev/stdin"), input=table(SITES))
    assert piped.id == desk.prepare(*arguments(desk)).id


def test_a_cut_bgzip_is_refused_from_a_pipe_too(desk):
    cut = bgzip(CLEAN)[:-28].decode("latin-1")  # Without its empty last block.
    piped = arguments(desk, genome="/dev/stdin")
    assert "is cut short" in desk.refusal(*piped, input=cut, encoding="latin-1")


def test_other_chromosome_names_are_matched_or_counted(desk):
    rows = [({"chrM": "MT"}.get(name, name[3:]), *ends) for name, *ends in SITES]
    sites = desk.file("other.bed", table([*rows, ("Un", 1, 2), ("Un", 3, 4)]))
    data = desk.prepare(*arguments(desk, sites=sites))
    assert data.id == desk.prepare(*arguments(desk)).id
    assert "2L as chr2L" in data.notes and "Un 2" in data.notes


def test_iupac_letters_are_unknown_bases(desk):
    bases = GENOME["chrM"]
    genome = desk.file("g.fa", fasta(GENOME | {"chrM": bases[:500] + "RYSWKMBDHVn" + bases[511:]}))
    data = desk.prepare(*arguments(desk, genome=genome))
    assert data.by_name["chrM:460-560"].stored == bases[360:500] + "N" * 11 + bases[511:660]
    assert "11 bases are unknown" in data.notes


def test_windows_at_the_ends_are_padded_with_n(desk):
    sites = desk.file("ends.bed", table([*SITES, ("chr2R", 0, 20), ("chr2R", 20_230, 20_250)]))
    data = desk.prepare(*arguments(desk, sites=sites), "--flank", 1)
    assert data.by_name["chr2R:-40-60"].stored == "N" * 41 + GENOME["chr2R"][:61]
    assert data.by_name["chr2R:20190-20290"].stored == GENOME["chr2R"][-61:] + "N" * 41
    assert "2 windows or their flanks run off" in data.notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(CLEAN)[:9000], "g.fa: is cut short"),
        (gzip.compress(CLEAN)[:-4], "g.fa: is cut short"),
        (">a\nACGT\nAC1T\n", "g.fa:3: '1T'"),
        (">a\nAC\n>a\nGT\n", "g.fa:3: a second chromosome"),
        ("", "g.fa: holds no sequence"),
        (table(SITES), "g.fa:1: 'chr2L 500 520' is not a FASTA header"),
    ],
    ids=["cut", "no trailer", "digit", "twice", "empty", "BED"],
)
def test_a_faulty_genome_is_refused(desk, content, message):
    assert message in desk.refusal(*arguments(desk, genome=desk.file("g.fa", content)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table([*SITES, ("chr2L", "1.23457e+06", 9)]), f"s.bed:{len(SITES) + 1}: start"),
        (
            "chrM\t1990\t2300\n",
            "s.bed:1: end 2300 is past the end of chrM (2000); use the assembly",
        ),
        ("NC_1\t1\t2\n", "(NC_1) is in the genome (chr2L, chr2R, chrM)"),
        ("# nothing\n", "s.bed: holds no intervals"),
        (fasta(GENOME), "s.bed:1: '>chr2L' is not an interval"),
    ],
    ids=["rounded", "beyond", "other names", "empty", "FASTA"],
)
def test_faulty_sites_are_refused(desk, content, message):
    assert message in desk.refusal(*arguments(desk, sites=desk.file("s.bed", content)))


def test_a_split_that_cannot_work_is_refused(desk):
    message = desk.refusal(*arguments(desk), "--test-chroms", "chr2RR")
    assert "'chr2RR'" in message and "chr2L, chr2R, chrM" in message
    blacklist = desk.file("b.bed", "chrM\t0\t2000\n")
    message = desk.refusal(*arguments(desk), "--test-chroms", "chrM", "--blacklist", blacklist)
    assert (
        "test split would have 0 positives" in message and "1 that touch the blacklist" in message
    )
    negatives = desk.file("n.bed", table(("chr2L", at, at) for at in range(900, 29_000, 1100)))
    message = desk.refusal(*arguments(desk), "--negatives", negatives, "--test-chroms", "chr2R")
    assert "test split would have 18 positives and 0 negatives" in message


POSITIVES = {f"p{n}": random_bases(n, 50) for n in range(20)}
NEGATIVES = {f"n{n}": random_bases(100 + n, 50) for n in range(20)}


def pair(desk, positives, negatives=None):
    negatives = desk.file("n.fa", fasta(negatives or NEGATIVES))
    return ["--positives", desk.file("p.fa", positives), "--negatives", negatives]


def test_fasta_windows_in_any_order_and_repeated(desk):
    messy = from_windows(fasta(dict(reversed(POSITIVES.items()))) * 2)
    assert desk.prepare(*pair(desk, messy)).id == desk.prepare(*pair(desk, fasta(POSITIVES))).id


def test_fasta_windows_of_unequal_length_need_a_window(desk):
    long = random_bases(50, 70)
    inputs = pair(desk, fasta(POSITIVES | {"long": long, "short": "ACGT"}))
    message = desk.refusal(*inputs)
    assert "p.fa:41: 'long' has 70 bases, but 'p0' has 50; add --window 50" in message
    data = desk.prepare(*inputs, "--window", 50, "--flank", 12)
    assert data.by_name["long"].stored == "NN" + long + "NN"
    assert data.by_name["short"].stored == "N" * 35 + "ACGT" + "N" * 35


def test_a_window_in_both_classes_is_refused(desk):
    message = desk.refusal(
        *pair(desk, fasta(POSITIVES), NEGATIVES | {"x": POSITIVES["p3"].lower()})
    )
    assert "n.fa:41: the negative 'x' has the same sequence as the positive 'p3'" in message
    negatives = desk.file("n.bed", "chrM\t505\t515\n")
    assert "chrM:460-560 is both" in desk.refusal(*arguments(desk), "--negatives", negatives)


def test_an_output_folder_that_holds_something_is_left_alone(desk):
    mine = desk.file("no/thesis.tex", "mine")
    assert "already holds something" in desk.refusal(*arguments(desk))
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"


def test_the_working_folder_is_filled_and_not_replaced(desk):
    here = desk.folder / "here"
    here.mkdir()
    before = here.stat().st_ino
    summary = desk.locusfit.json("prepare", "-o", ".", *arguments(desk), cwd=here)
    assert summary["id"] == desk.prepare(*arguments(desk)).id
    assert here.stat().st_ino == before and not list(here.glob(".*"))
