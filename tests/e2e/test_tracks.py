"""Omics tracks, from their files into the shards."""

import gzip
import html

import numpy as np
import pyBigWig
import pytest
from prepared import GENOME, SITES, table
from study import SMALL_ZDNA, options

LENGTHS = {name: len(bases) for name, bases in GENOME.items()}


def tiled(desk, *tracks):
    return ["--genome", desk.genome, "--labels", desk.sites, "--tile", 500, "--tracks", *tracks]


def write_bigwig(path, signal, lengths=LENGTHS):
    """`signal` has a value for every base of some chromosomes."""
    with pyBigWig.open(str(path), "w") as file:
        file.addHeader(list(lengths.items()))
        for name, values in signal.items():
            file.addEntries(name, 0, values=values.tolist(), span=1, step=1)
    return path


def test_a_dense_signal_is_the_same_from_bigwig_and_bedgraph(desk):
    choices = np.array([np.nan, 0, 0.1, 0.1, -2.5, 1e6], np.float32)
    random = np.random.default_rng(1)
    signal = {name: random.choice(choices, LENGTHS[name]) for name in ("chr2L", "chr2R")}
    rows = [(name[3:], at, at + 1, v) for name in signal for at, v in enumerate(signal[name]) if v]
    text = desk.file("s.bedGraph.gz", gzip.compress(table(rows[::-1]).encode(), 1))
    data = desk.prepare(*tiled(desk, write_bigwig(desk.folder / "s.bw", signal)))
    assert data.id == desk.prepare(*tiled(desk, text)).id
    assert "1 tracks lack some chromosomes" in data.notes

    training = []
    with pyBigWig.open(str(desk.folder / "s.bw")) as file:
        for window in data.windows:
            whole = file.values(window.chromosome, 0, LENGTHS[window.chromosome], numpy=True)
            wanted = np.pad(np.nan_to_num(whole), (100, 600))[window.start : window.start + 700]
            assert (data.dense(window.track) == wanted).all() and window.track["value"].all()
            if window.split == "train":
                training.append(wanted[100:600].astype(float))
    values = np.concatenate(training)
    scale = 1 / np.sqrt(np.mean(values[values != 0] ** 2))
    assert data.schema["tracks"][0]["scale"] == pytest.approx(scale, rel=1e-6)


def test_peak_files_give_their_larger_value_and_names_stay_text(desk):
    peaks = [("chr2L", 10, 30, "a", 5, ".", 7, 8, 9), ("chr2L", 20, 40, "b", 6, ".", 2, 8, 9)]
    desk.file("t/<b>x<b>.narrowPeak", table(peaks))
    desk.file("t/a;b.bed", table(peaks))
    desk.file("t/é plain.bed", table(row[:3] for row in peaks))
    data = desk.prepare(*tiled(desk, desk.folder / "t"), "--flank", 0)
    assert [track["name"] for track in data.schema["tracks"]] == ["<b>x<b>", "a;b", "é plain"]
    assert data.by_name["chr2L:0-500"].track.tolist() == [
        (10, 30, 0, 7),
        (30, 40, 0, 2),
        (10, 20, 1, 5),
        (20, 40, 1, 6),
        (10, 40, 2, 1),
    ]


def test_files_a_folder_and_a_list_are_the_same(desk):
    files = [desk.file(f"t/gro_{strand}.bed", table(SITES)) for strand in ("plus", "minus")]
    listed = desk.file("list.txt", "\ufefft/gro_plus.bed\r\n\r\n" + str(files[1]))
    made = [desk.prepare(*tiled(desk, *given)) for given in (files, [files[0].parent], [listed])]
    assert len({data.id for data in made}) == 1
    assert [track["mate"] for track in made[0].schema["tracks"]] == [1, 0]


def test_degenerate_tracks_are_kept_with_a_note(desk):
    desk.file("t/constant.bedGraph", table((name, 0, end, 4) for name, end in LENGTHS.items()))
    desk.file("t/empty.bedGraph", "")
    write_bigwig(desk.folder / "t/hollow.bw", {})
    desk.file("t/test_only.bedGraph", "chr2R 0 9 3\n")
    data = desk.prepare(*tiled(desk, desk.folder / "t"), "--test-chroms", "chr2R")
    assert [track["scale"] for track in data.schema["tracks"]] == [0.25, 0, 0, 0]
    assert "are constant: constant" in data.notes and "are empty: empty, hollow" in data.notes
    assert "0 in all training windows: empty, hollow, test_only" in data.notes


def test_tracks_alone_need_only_chromosome_sizes(desk):
    inputs = tiled(desk, desk.sites)
    both = desk.prepare(*inputs)
    alone = desk.prepare("--chrom-sizes", desk.file("sizes", table(LENGTHS.items())), *inputs[2:])
    assert not alone.schema["has_sequence"] and not any(w.stored for w in alone.windows)
    assert {w.name: w.track.tolist() for w in alone.windows} == {
        w.name: w.track.tolist() for w in both.windows
    }


def test_faulty_tracks_are_refused(desk):
    other = write_bigwig(desk.folder / "other.bw", {"chr2L": np.ones(9)}, {"chr2L": 30_001})
    for track, message in [
        (other, "has 30001 bases in chr2L, where the genome has 30000"),
        (desk.file("cut.bw", other.read_bytes()[:200]), "cut.bw: is cut short"),
        (desk.file("text.bw", table(SITES)), "is not a bigWig"),
        (desk.file("names.bedGraph", "NC_1 0 9 1\n"), "(NC_1) is in the genome"),
        (desk.file("signal.wig", "fixedStep chrom=chr2L\n"), "signal.wig:1"),
        (desk.folder / "absent.bw", "absent.bw: No such file"),
    ]:
        assert message in desk.refusal(*tiled(desk, track))


def test_degenerate_and_oddly_named_tracks_reach_a_report_as_numbers_and_text(locusfit, desk):
    desk.file("t/<b>x<b>.bedGraph", table((name, 0, end, 4) for name, end in LENGTHS.items()))
    desk.file("t/a;b.bedGraph", "chr2L 0 9 NaN\n")
    desk.file("t/é sites.bed", table(SITES))
    data, run = desk.prepare(*tiled(desk, desk.folder / "t")).folder, desk.folder / "run"
    small = options(SMALL_ZDNA | {"train.epochs": 2})
    summary = locusfit.json("train", "-c", "zdna", "--data", data, "-o", run, *small)
    assert np.isfinite(summary["valid"]["loss"])

    locusfit("select-tracks", run, "--counts", 2, "--tolerance", 1)
    picked = desk.prepare(*tiled(desk, desk.folder / "t", run / "tracks/selected.txt"))
    assert len(picked.schema["tracks"]) == 2
    locusfit("report", run, "-o", desk.folder / "report.html")
    page = (desk.folder / "report.html").read_text()
    assert "<b>x<b>" in html.unescape(page) and "<b>x" not in page
