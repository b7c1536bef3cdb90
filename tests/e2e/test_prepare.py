"""The windows, labels and splits that `prepare` makes."""

import subprocess
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from prepared import GENOME, SITES, SPLITS, fasta, random_bases, reverse_complement, table


def around_sites(desk, *options):
    return ["--genome", desk.genome, "--positives", desk.sites, "--window", 100, *options]


def tiled(desk, *options):
    return ["--genome", desk.genome, "--labels", desk.sites, "--tile", 100, "--flank", 30, *options]


def places(windows, length, margin=0):
    return table(
        (w.chromosome, max(w.start - margin, 0), w.start + length + margin) for w in windows
    )


def bedtools(*arguments):
    return subprocess.run(
        ["bedtools", *arguments], check=True, capture_output=True, text=True
    ).stdout


def gc_content(windows):
    return np.mean([(w.stored.count("G") + w.stored.count("C")) / len(w.stored) for w in windows])


def test_windows_are_centred_on_sites_and_hold_what_bedtools_extracts(desk):
    data = desk.prepare(*around_sites(desk))
    assert {(w.chromosome, w.start) for w in data.select(label=1)} == {
        (name, start - 40) for name, start, _ in SITES
    }
    assert len(data.select(label=0)) == len(SITES)
    inner = [w for w in data.windows if "N" not in w.stored]
    wanted = desk.file("stored.bed", places(inner, 100, margin=100))
    extracted = bedtools("getfasta", "-fi", desk.genome, "-bed", wanted).split()[1::2]
    assert extracted == [w.stored for w in inner] and len(inner) > 1.9 * len(SITES)


def test_negatives_avoid_positives_gaps_the_blacklist_and_each_other(desk):
    gapped = GENOME | {"chr2L": GENOME["chr2L"][:10_000] + "N" * 9_000 + GENOME["chr2L"][19_000:]}
    desk.file("genome.fa", fasta(gapped))
    blacklist = desk.file("blacklist.bed", "chr2R\t0\t9000\n")
    data = desk.prepare(*around_sites(desk, "--blacklist", blacklist, "--negative-ratio", 2.5))
    positives, negatives = data.select(label=1), data.select(label=0)
    assert len(positives) == len(SITES) - 8 and "8 that touch the blacklist" in data.notes
    assert len(negatives) == round(2.5 * len(positives))
    assert not any("N" in w.stored[100:200] for w in negatives)
    drawn = desk.file("drawn.bed", places(negatives, 100))
    reach = desk.file("reach.bed", places(positives, 100, margin=100))
    assert bedtools("intersect", "-a", drawn, "-b", blacklist, reach) == ""
    assert len(bedtools("intersect", "-a", drawn, "-b", drawn).splitlines()) == len(negatives)


def test_negatives_match_gc_content_unless_told_not_to(desk):
    stretches = [random_bases(seed, 1000, gc=0.7 if seed % 4 == 0 else 0.35) for seed in range(320)]
    desk.file("genome.fa", fasta({"a": "".join(stretches)}))
    desk.file("sites.bed", table(("a", at + 500, at + 501) for at in range(0, 320_000, 8000)))
    matched = desk.prepare(*around_sites(desk, "--flank", 0))
    unmatched = desk.prepare(*around_sites(desk, "--flank", 0, "--no-gc-match"))
    assert gc_content(matched.select(label=0)) == pytest.approx(
        gc_content(matched.select(label=1)), abs=0.005
    )
    assert gc_content(unmatched.select(label=0)) < 0.55


def test_each_boundary_is_listed_once_and_negatives_lie_inside_domains(desk):
    edges = range(1000, 16_000, 500)
    domains = desk.file("tads.bed", table(("chr2L", *pair) for pair in pairwise(edges)))
    data = desk.prepare(
        "--genome", desk.genome, "--domains", domains, "--window", 100, "--flank", 20
    )
    assert sorted(w.start + 50 for w in data.select(label=1)) == list(edges)
    assert len(data.select(label=0)) == len(edges)
    for window in data.select(label=0):
        assert window.chromosome == "chr2L" and edges[0] < window.start < edges[-1]
        assert 70 <= window.start % 500 <= 500 - 70 - 100


def test_tiles_carry_every_label_and_mask_the_blacklist_and_the_ends(desk):
    wide = [("chr2L", at, at + 250) for at in range(90, 29_000, 2_000)]
    blacklist = [("chr2L", 510, 730)]
    arguments = ["--genome", desk.genome, "--tile", 100, "--flank", 30, "--split", "random"]
    arguments += ["--labels", desk.sites, desk.file("wide.bed", table(wide))]
    data = desk.prepare(*arguments, "--blacklist", desk.file("blacklist.bed", table(blacklist)))
    assert data.schema["labels"] == ["sites", "wide"]
    assert len(data.windows) == 300 + 203 + 20 - 1 and "chr2L:600-700" not in data.by_name

    def covered(rows, window):
        bases = np.arange(window.start - 30, window.start + 130)
        mine = [(bases >= a) & (bases < b) for name, a, b in rows if name == window.chromosome]
        return np.any([np.zeros(160, bool), *mine], axis=0)

    beyond = [(name, *ends) for name in GENOME for ends in [(-99, 0), (len(GENOME[name]), 10**6)]]
    totals = {split: np.zeros(3, int) for split in SPLITS}
    for window in data.windows:
        masked = covered(blacklist + beyond, window)
        sites = [covered(rows, window) & ~masked for rows in (SITES, wide)]
        assert (data.dense(window.masked) == masked).all()
        assert all((data.dense(window.site, label) == sites[label]).all() for label in (0, 1))
        assert window.labels == [site[30:130].any() for site in sites]
        totals[window.split] += [bases[30:130].sum() for bases in (~masked, *sites)]
    for split, entry in data.manifest["splits"].items():
        assert [entry["scored_bases"], *entry["label_bases"]] == totals[split].tolist()

    for _, start, _ in wide:
        tiles = range(start // 100 * 100, start + 250, 100)
        assert len({data.by_name[f"chr2L:{at}-{at + 100}"].group for at in tiles}) == 1


@pytest.mark.parametrize(
    ("method", "shares"),
    [("blocks", (0.8, 0.1, 0.1)), ("random", (0.8, 0.1, 0.1)), ("stratified", (0.7, 0.1, 0.2))],
)
def test_splits_keep_their_shares_of_both_classes_and_shifts_stop_at_their_edges(
    desk, method, shares
):
    data = desk.prepare(*tiled(desk, "--split", method, "--block", 500))
    for label in (0, 1):
        for split, share in zip(SPLITS, shares, strict=True):
            found = len(data.select(split, label)) / len(data.select(label=label))
            assert found == pytest.approx(share, abs=0.03)
    tiles = sorted((w for w in data.windows if w.chromosome == "chr2L"), key=lambda w: w.start)
    for tile, following in pairwise(tiles):
        together = tile.split == following.split and following.start % 500 != 0
        assert tile.shifts[1] == -following.shifts[0] == (30 if together else 0)
        assert together or method != "blocks" or following.start % 500 == 0


def test_the_seed_decides_the_split(desk):
    first, again, other = (desk.prepare(*tiled(desk, "--seed", seed)) for seed in (5, 5, 6))
    assert first.id == again.id
    assert {w.name for w in first.select("test")} != {w.name for w in other.select("test")}


def test_folds_test_on_every_window_once(desk):
    folds = [desk.prepare(*tiled(desk, "--folds", 3, "--fold", fold)) for fold in range(3)]
    tested = [w.name for data in folds for w in data.select("test")]
    assert sorted(tested) == sorted(folds[0].by_name)
    assert [len(data.select("test", 1)) for data in folds] == pytest.approx(
        [len(SITES) / 3] * 3, abs=1
    )


def test_named_chromosomes_go_where_they_are_sent(desk):
    data = desk.prepare(*around_sites(desk, "--test-chroms", "2R", "--valid-chroms", "MT,"))
    assert {(w.split, w.chromosome) for w in data.windows} == {
        ("train", "chr2L"),
        ("test", "chr2R"),
        ("valid", "chrM"),
    }
    data = desk.prepare(*around_sites(desk, "--exclude-chroms", "chr2R, chrM"))
    assert {w.chromosome for w in data.windows} == {"chr2L"}


def test_fasta_records_that_copy_a_held_out_one_are_dropped(desk):
    positives = {
        f"chr{1 + n % 2}:{n * 500}-{n * 500 + 300}": random_bases(n, 300) for n in range(60)
    }
    negatives = {f"unplaced_{n}": random_bases(100 + n, 300) for n in range(60)}
    negatives |= {f"id::chr2:{n * 500}-{n * 500 + 300}(+)": random_bases(n, 300) for n in (70, 71)}
    copies = {
        "repeat": positives["chr2:500-800"],
        "opposite": reverse_complement(positives["chr2:1500-1800"]),
        "shifted": positives["chr2:2500-2800"][20:] + "ACGT" * 5,
    }
    data = desk.prepare(
        *("--positives", desk.file("p.fa", fasta(positives | copies))),
        *("--negatives", desk.file("n.fa", fasta(negatives)), "--test-chroms", "chr2"),
    )
    assert set(data.by_name) == set(positives | negatives) and "3 that copy" in data.notes
    assert {w.name for w in data.select("test")} == {n for n in data.by_name if "chr2" in n}
    assert [len(data.select("valid", label)) for label in (0, 1)] == [7, 3]
    assert data.by_name["unplaced_0"].stored == "N" * 100 + negatives["unplaced_0"] + "N" * 100


def test_every_training_shard_is_a_fair_sample(desk):
    data = desk.prepare(*tiled(desk, "--shard-mb", 0.02))
    positives = Counter(w.shard for w in data.select("train", 1)).values()
    assert len(positives) > 4 and max(positives) - min(positives) <= 1
    assert len(
        {(w.shard, w.chromosome) for w in data.select("train") if w.chromosome != "chrM"}
    ) == 2 * len(positives)


@pytest.mark.parametrize("inputs", [around_sites, tiled])
def test_threads_and_ranks_give_identical_files(desk, inputs):
    for track in range(5):
        rows = [(name, start + 9 * track, end + 70, start / 7) for name, start, end in SITES]
        desk.file(f"tracks/t{track}.bedGraph", table(rows))
    arguments = inputs(desk, "--tracks", desk.folder / "tracks", "--shard-mb", 0.01)
    made = [
        desk.prepare(*arguments, "--threads", threads, ranks=ranks).folder
        for threads, ranks in [(1, 1), (3, 1), (2, 3)]
    ]
    one, threaded, spread = ({p.name: p.read_bytes() for p in folder.iterdir()} for folder in made)
    assert len(one) > 4 and one == threaded == spread


def test_a_fault_that_one_rank_meets_is_reported_once(desk):
    tracks = [desk.file("a.bg", "chr2L 0 9 1\n"), desk.file("b.bg", "chr2L 0 9 one\n")]
    assert desk.refusal(*tiled(desk, "--tracks", *tracks), ranks=2).count("b.bg:1") == 1


@pytest.mark.parametrize(
    "options",
    [
        ["--domains", "x.bed"],
        ["--negatives", "x.bed"],
        ["--chrom-sizes", "x"],
        ["--split", "evenly"],
        ["--folds", 5],
        ["--folds", 5, "--fold", 5],
        ["--folds", 5, "--fold", 0, "--test-chroms", "chr2R"],
        ["--shard-mb", "nan"],
        ["--no-gc-match"],
    ],
)
def test_options_that_make_no_sense_are_wrong_usage(desk, options):
    assert options[0] in desk.refusal(*tiled(desk, *options), status=2)


def test_too_many_tiles_are_refused_at_once(desk):
    sizes = desk.file("sizes", "chr2L\t4000000000\n")
    arguments = ["--chrom-sizes", sizes, "--labels", desk.sites, "--tracks", desk.sites]
    assert "more than 50000000 windows" in desk.refusal(*arguments, "--tile", 10)


def test_abutting_windows_are_all_kept_and_sliding_ones_are_parted(desk):
    def prepare(step):
        rows = [("chr2L", at, at + 100) for at in range(0, 29_900, step)]
        desk.file("sites.bed", table(rows[::2]))
        data = desk.prepare(
            *around_sites(desk, "--negatives", desk.file("n.bed", table(rows[1::2])))
        )
        for window, following in pairwise(sorted(data.windows, key=lambda w: w.start)):
            reach = 100 + max(window.shifts[1], -following.shifts[0])
            assert window.split == following.split or following.start - window.start >= reach
        assert len(data.select("train")) / len(data.windows) == pytest.approx(0.8, abs=0.04)
        return len(data.windows) / len(rows)

    assert prepare(step=100) == 1
    assert 0.9 < prepare(step=20) < 1
