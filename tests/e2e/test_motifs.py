"""`motifs` against numpy, memelite's Tomtom, scipy and Biopython's readers."""

import csv
import json
import shutil
import sys
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from Bio import Phylo, motifs
from scipy.stats import false_discovery_control
from study import SMALL_TAD, one_hot, stored

PLANTED = ["TATCGATA", "GAGAGAGAGA"]


def table(path):
    with open(path) as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def shares(path):
    """Each motif's matrix, [width, 4], without the rounding to counts that Biopython does."""
    found = {}
    for block in path.read_text().split("MOTIF ")[1:]:
        title, _, *rows = block.strip().splitlines()
        found[title.split()[0]] = np.array([row.split() for row in rows], float)
    return found


@pytest.fixture(scope="module")
def targets():
    """Counts of the planted motifs among random ones."""
    random = np.random.default_rng(1)
    counts = {word: 1 + 46 * one_hot(word).astype(int) for word in PLANTED}
    for index in range(58):
        columns = random.dirichlet([0.3] * 4, random.integers(6, 13))
        counts[f"<b>{index}</b>"] = random.multinomial(50, columns)
    return counts


@pytest.fixture(scope="module")
def database(targets, tmp_path_factory):
    """The same database in each format, as Biopython writes it or by hand."""
    folder = tmp_path_factory.mktemp("database")
    records = []
    meme = "MEME version 4\n\nALPHABET= ACGT\n\n"
    for name, counts in targets.items():
        record = motifs.Motif(counts=dict(zip("ACGT", counts.T.tolist(), strict=True)))
        record.matrix_id, record.name = name, "a;b"
        records.append(record)
        meme += f"MOTIF {name} a;b\nletter-probability matrix: nsites= 50.0\n"
        meme += "".join(" ".join(map(str, row / 50)) + "\n" for row in counts)
    (folder / "x.meme").write_text(meme)
    (folder / "x.jaspar").write_text(motifs.write(records, "jaspar"), newline="\r\n")
    entries = (f"AC  {r.matrix_id}\nID  a;b\n{format(r, 'transfac')}" for r in records)
    (folder / "x.transfac").write_text("".join(entries), encoding="utf-8-sig")
    return folder


@pytest.fixture(scope="module")
def found(locusfit, study, database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("motifs") / "all matches"
    arguments = ["-o", folder, "--database", database / "x.meme", "--max-q", 1]
    locusfit("motifs", study.window_run, *arguments)
    return folder


def test_planted_motifs_are_among_the_five_most_important(found):
    rows = [row for row in table(found / "matches.tsv") if float(row["q_value"]) < 0.05]
    assert set(PLANTED) & {row["target_id"] for row in rows if int(row["importance_rank"]) <= 5}
    assert set(PLANTED) <= {row["target_id"] for row in rows}


def test_matrices_and_ratios_are_the_papers(study, found):
    weights = stored(study.window_run, "weights", "model.h5")
    count, length = SMALL_TAD["model.kernels"], 9
    kernels = weights[: length * 4 * count].reshape(length, 4, count)
    records = study.records(study.windows, "test")
    positive = np.array([label == 1 for _, label, _ in records])
    windows = np.stack([one_hot(letters) for *_, letters in records])
    sites = np.lib.stride_tricks.sliding_window_view(windows, length, axis=1)
    values = (
        np.einsum("nsbk,kbc->cns", sites, kernels) + weights[kernels.size :][:count, None, None]
    )

    matrices = shares(found / "motifs.meme")
    rows = {row["motif"]: row for row in table(found / "motifs.tsv")}
    assert len(rows) >= 6
    for name, row in rows.items():
        own = values[int(name.removeprefix("kernel_")) - 1]
        best = np.maximum(own.max(1), 0)
        kept = positive & (best > best[positive].max() / 2)
        counts = sites[kept, own.argmax(1)[kept]].sum(0).T
        assert int(row["sites"]) == kept.sum()
        np.testing.assert_allclose(matrices[name], counts / kept.sum(), atol=1e-6)
        with np.errstate(divide="ignore"):
            ratio = best[positive].mean() / best[~positive].mean()
        assert float(row["activation_ratio"]) == pytest.approx(ratio, rel=1e-4)


def test_p_values_are_tomtoms(found, targets, monkeypatch):
    # Compiling it takes a minute. Uncompiled, it needs indices that numpy does not turn to floats.
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    from memelite import tomtom

    monkeypatch.setattr(sys.modules["memelite.tomtom"], "uint64", int)
    queries = dict(list(shares(found / "motifs.meme").items())[:3])
    matrices = [counts.T / 50 for counts in targets.values()]
    results = tomtom([query.T for query in queries.values()], matrices, n_target_bins=None)
    rows = {(row["motif"], row["target_id"]): row for row in table(found / "matches.tsv")}
    for query, p_values, _, offsets, overlaps, strands in zip(queries, *results, strict=True):
        ours = [rows[query, target] for target in targets]
        p_ours = np.array([float(row["p_value"]) for row in ours])
        # Medians are exact here and binned there, which moves a score by a bin or two.
        np.testing.assert_allclose(np.log(p_ours), np.log(p_values), atol=0.05, rtol=0.03)
        q_values = [float(row["q_value"]) for row in ours]
        np.testing.assert_allclose(q_values, false_discovery_control(p_ours), rtol=1e-4)
        best = 2 + p_values[2:].argmin()  # The planted motifs fit equally well in several ways.
        assert int(ours[best]["offset"]) == offsets[best]
        assert int(ours[best]["overlap"]) == overlaps[best]
        assert ours[best]["orientation"] == "+-"[int(strands[best])]


@pytest.mark.parametrize("name", ["x.jaspar", "x.transfac"])
def test_each_format_gives_the_same_matches(locusfit, study, database, found, tmp_path, name):
    arguments = ["-o", tmp_path, "--database", database / name, "--max-q", 1, "--threads", 3]
    locusfit("motifs", study.window_run, *arguments)
    assert (tmp_path / "matches.tsv").read_text() == (found / "matches.tsv").read_text()


def test_files_open_in_other_readers(found):
    rows = table(found / "motifs.tsv")
    with open(found / "motifs.meme") as file:
        parsed = motifs.parse(file, "minimal")
    assert [(m.name, m.num_occurrences) for m in parsed] == [
        (r["motif"], int(r["sites"])) for r in rows
    ]
    leaves = {leaf.name for leaf in Phylo.read(found / "tree.nwk", "newick").get_terminals()}
    assert leaves == {row["motif"] for row in rows if row["cluster"] != "NA"}
    assert set(shares(found / "clusters.meme")) == {row["cluster"] for row in rows} - {"NA"}
    for row in rows:
        assert ElementTree.parse(found / "logos" / f"{row['motif']}.svg").findall("{*}path")


def test_dead_kernels_are_left_out_and_counted(locusfit, study, found, tmp_path):
    run = shutil.copytree(study.window_run, tmp_path / "run")
    before = json.loads((found / "summary.json").read_text())
    name = before["motifs"][0]["motif"]
    with h5py.File(run / "model.h5", "r+") as file:
        file["weights"][9 * 4 * 12 + int(name.removeprefix("kernel_")) - 1] = -1e3
    after = locusfit.json("motifs", run)
    assert after["dead_kernels"] == before["dead_kernels"] + 1
    assert set(shares(run / "motifs/motifs.meme")) == set(shares(found / "motifs.meme")) - {name}


def test_a_per_base_model_shows_its_repeat(locusfit, study, tmp_path):
    summary = locusfit.json("motifs", study.tile_run, "-o", tmp_path, "--split", "all")
    letters = shares(tmp_path / "motifs.meme")[summary["motifs"][0]["motif"]]
    purines = letters[:, 0] + letters[:, 2]
    assert np.abs(np.diff(purines)).mean() > 0.7


def test_only_earlier_results_are_replaced(locusfit, study, database, found, tmp_path):
    folder = shutil.copytree(found, tmp_path / "again")
    (folder / "notes.txt").write_text("mine")
    arguments = ["motifs", study.window_run, "-o", folder]
    assert "is an input" in locusfit.refusal(*arguments, "--database", folder / "targets.meme")
    locusfit(*arguments)
    assert (folder / "notes.txt").exists() and not (folder / "targets.meme").exists()
    assert "holds something else" in locusfit.refusal("motifs", study.window_run, "-o", database)

    (tmp_path / "cut.meme").write_text((database / "x.meme").read_text()[:-12])
    arguments = ["-o", tmp_path / "new", "--database", tmp_path / "cut.meme"]
    assert "is cut short" in locusfit.refusal("motifs", study.window_run, *arguments)
    assert not (tmp_path / "new").exists()
