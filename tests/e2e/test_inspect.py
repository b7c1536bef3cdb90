"""What `inspect` says about a data set. Leaky ones are made in tests/data_prep."""

import pytest
from prepared import SPLITS


@pytest.fixture
def data(desk):
    inputs = ["--genome", desk.genome, "--positives", desk.sites, "--tracks", desk.sites]
    return desk.prepare(*inputs, "--window", 200, "--shard-mb", 0.02)


def test_json_and_summary_count_the_windows(locusfit, data):
    report = locusfit.json("inspect", data.folder)
    rows = [line.split()[:3] for line in locusfit("inspect", data.folder).stdout.splitlines()]
    for split in SPLITS:
        counts = [len(data.select(split)), len(data.select(split, 1))]
        assert [report["splits"][split][key] for key in ("samples", "positives")] == counts
        assert [split, *map(str, counts)] in rows
    assert (report["window"], report["tracks"], report["track_names"]) == (200, 1, ["sites"])
    kinds = ["overlaps", "repeats", "reverse_complements", "near_duplicates", "shared_groups"]
    assert report["leakage"] == dict.fromkeys(kinds, 0)


def test_fasta_has_every_window_unshifted(locusfit, data):
    assert locusfit("inspect", data.folder, "--fasta").stdout == "".join(
        f">{w.chromosome}:{w.start}-{w.start + 200} label={w.labels[0]} split={w.split}\n"
        f"{w.stored[100:300]}\n"
        for w in data.windows
    )


def test_damage_is_found(locusfit, data):
    shard = data.folder / "train-00001.h5"
    shard.write_bytes((data.folder / "train-00000.h5").read_bytes())
    assert "train-00001.h5: is damaged" in locusfit.refusal("inspect", data.folder)
    assert "is not a data set" in locusfit.refusal("inspect", data.folder.parent)
