"""Ensembles and track lists: a model of several networks works wherever one network does."""

import json
import shutil

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from study import SMALL_TAD, SMALL_ZDNA, TILE, one_hot, options, stored
from sweeps import TINY, arguments, rows_of

WORDS = {"model.architecture": "1layerCNN", "model.kmer": 3, "model.kernels": 3}
WORDS |= {"model.segments": 3, "augment.reverse_complement": "true", "train.epochs": 2}


def logit(probabilities):
    return np.log(probabilities) - np.log1p(-probabilities)


@pytest.fixture(scope="module")
def logits_of(locusfit, study):
    """A run's logits for the test windows."""
    fasta = study.folder / "test windows.fa"
    fasta.write_text("".join(f">{n}\n{x}\n" for n, _, x in study.records(study.windows, "test")))

    def predict(run, **keywords):
        rows = locusfit("predict", run, "--sequences", fasta, **keywords).stdout.splitlines()[1:]
        return logit(np.array([float(row.split("\t")[1]) for row in rows]))

    return predict


@pytest.fixture(scope="module")
def joined(locusfit, study):
    """An ensemble and its runs, of which one has moved since."""
    words = study.train("tad-paper", study.windows, study.folder / "words", WORDS)
    locusfit("ensemble", study.window_run, words, "-o", study.folder / "joined")
    return study.folder / "joined", [study.window_run, words.rename(study.folder / "moved words")]


def test_scores_are_the_mean_logit_in_every_command(locusfit, study, joined, logits_of):
    ensemble, runs = joined
    expected = np.mean([logits_of(run) for run in runs], axis=0)
    np.testing.assert_allclose(logits_of(ensemble, ranks=2), expected, atol=1e-4)
    _, labels, letters = zip(*study.records(study.windows, "test"), strict=True)
    auc = locusfit.json("evaluate", ensemble)["auc"]
    assert auc == pytest.approx(roc_auc_score(labels, expected), abs=2e-3)
    exported = study.onnx(ensemble)({"sequence": np.stack([one_hot(x) for x in letters])})
    np.testing.assert_allclose(logit(exported[:, 0]), expected, atol=1e-4)


def test_a_scan_gives_each_windows_score(locusfit, study, joined, tmp_path):
    (tmp_path / "x.bed").write_text("chr4\t1600\t4800\n")
    scan = ["--genome", study.genome, "--regions", tmp_path / "x.bed", "--step", 16]
    locusfit("predict", joined[0], *scan, "-o", tmp_path / "x.bedGraph")
    cells = np.arange(1600, 4800, 16)
    windows = np.stack([one_hot(study.chromosomes["chr4"][at - 192 : at + 208]) for at in cells])
    expected = study.onnx(joined[0])({"sequence": windows})[:, 0]
    scores = study.signal(tmp_path / "x.bedGraph", "chr4")[cells]
    np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_refusals_leave_nothing(locusfit, study, joined, tmp_path):
    ensemble, (run, _) = joined
    output = ["-o", tmp_path / "x"]
    assert "given twice" in locusfit.refusal("ensemble", ensemble, run, *output)
    assert "differ in the length" in locusfit.refusal("ensemble", run, study.tile_run, *output)
    assert "not a run's folder" in locusfit.refusal("ensemble", run, study.windows, *output)
    assert not any(tmp_path.iterdir())
    before = (run / "model.h5").read_bytes()
    assert "already exists" in locusfit.refusal("ensemble", ensemble, "-o", run)
    assert (run / "model.h5").read_bytes() == before
    train = ["train", "-c", ensemble / "config.ini", "--data", study.windows, "-o", ensemble]
    assert "2 network(s)" in locusfit.refusal(*train)


def test_takes_a_sweeps_best_trials(locusfit, study, tmp_path):
    sweep = tmp_path / "sweep"
    locusfit(*arguments("sweep", study.windows, sweep, TINY | {"model.kernels": "2,3,4"}))
    summary = locusfit.json("ensemble", sweep, "--best", 2, "-o", tmp_path / "x")
    best = sorted((float(row["valid_auc"]) for row in rows_of(sweep)), reverse=True)[:2]
    assert [member["valid"]["auc"] for member in summary["members"]] == pytest.approx(best, 1e-3)


def test_train_makes_and_continues_an_ensemble(locusfit, study, tmp_path, logits_of):
    partner = tmp_path / "my words.ini"
    partner.write_text("[model]\narchitecture = 1layerCNN\nkmer = 4\nkernels = 2\nhead = mean\n")
    settings = SMALL_TAD | {"ensemble.seeds": 2, "ensemble.with": f"'{partner}'"}
    settings |= {"train.threads": 1, "train.epochs": 2}
    whole = study.train("tad-paper", study.windows, tmp_path / "whole", settings)
    members = sorted((whole / "members").iterdir())
    logits = [logits_of(member) for member in members]
    assert len({scores[0] for scores in logits}) == 4
    np.testing.assert_allclose(logits_of(whole), np.mean(logits, axis=0), atol=1e-4)

    pieces = study.train(whole / "config.ini", study.windows, tmp_path / "b", {"train.epochs": 1})
    shutil.rmtree(pieces / "members/4")
    study.train("tad-paper", study.windows, pieces, settings)
    assert (pieces / "model.h5").read_bytes() == (whole / "model.h5").read_bytes()

    settings["ensemble.with"] = "zdna"
    train = ["train", "-c", "tad-paper", "--data", study.tiles, "-o", tmp_path / "mixed"]
    assert "windows or bases" in locusfit.refusal(*train, *options(settings))
    assert not (tmp_path / "mixed").exists()


def test_tad_learns_exports_and_is_fine_tuned(locusfit, study, tmp_path, logits_of):
    run = study.train(
        "tad", study.windows, tmp_path / "run", {"train.epochs": 15, "train.threads": 1}
    )
    _, labels, letters = zip(*study.records(study.windows, "test"), strict=True)
    logits = logits_of(run)
    assert roc_auc_score(labels, logits) > 0.8
    exported = study.onnx(run)({"sequence": np.stack([one_hot(x) for x in letters])})
    np.testing.assert_allclose(logit(exported[:, 0]), logits, atol=1e-4)

    settings = {"train.epochs": 1, "train.start_from": run}
    tuned = study.train(run / "config.ini", study.windows, tmp_path / "tuned", settings)
    for member in ("members/2", "members/4"):
        weights = [stored(folder / member, "weights", "model.h5") for folder in (run, tuned)]
        assert np.corrcoef(weights)[0, 1] > 0.8


@pytest.fixture(scope="module")
def listed(study):
    """A run on one of the four tracks, its list, and its settings."""
    path = study.folder / "selected.txt"
    path.write_bytes(b"\xef\xbb\xbf# The best\r\n\r\nactive")
    settings = SMALL_ZDNA | {"train.epochs": 2, "train.threads": 1}
    run = study.folder / "listed"
    return study.train("zdna", study.tiles, run, settings | {"model.tracks": path}), path, settings


def test_a_track_list_equals_data_with_only_those_tracks(locusfit, study, listed, tmp_path):
    run, path, settings = listed
    track = study.tracks / "active.bedGraph.gz"
    inputs = ["--genome", study.genome, "--labels", study.sites, "--tracks", track]
    data = study.prepare_tiles("one track", *inputs)
    alone = study.train("zdna", data, tmp_path / "run", settings)
    np.testing.assert_array_equal(stored(run, "weights"), stored(alone, "weights"))
    assert locusfit.json("evaluate", run) == locusfit.json("evaluate", alone)

    train = ["train", "-c", run / "config.ini", "--data", study.tiles, "-o"]
    path.write_text("repressed\n")
    assert "lists other tracks" in locusfit.refusal(*train, run)
    path.write_text("activ\n")
    assert "'activ'" in locusfit.refusal(*train, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_per_base_members_may_read_different_tracks(locusfit, study, listed, tmp_path):
    runs = [listed[0], study.tile_run]
    summary = locusfit.json("ensemble", *runs, "-o", tmp_path / "x")
    assert summary == json.loads((tmp_path / "x/summary.json").read_text())
    valid = locusfit.json("evaluate", tmp_path / "x", "--split", "valid")["per_base"]
    assert valid["f1"] == pytest.approx(summary["valid"]["f1"]) and valid["f1"] > 0

    starts = np.arange(10) * TILE
    inputs = study.dense_inputs("chr4", starts)
    own = [inputs | {"tracks": inputs["tracks"][:, :, :1]}, inputs]
    each = np.array([study.onnx(run)(x) for run, x in zip(runs, own, strict=True)])
    precise = ((each > 1e-4) & (each < 0.999)).all(0)  # Where fp32 probabilities keep their logits.
    assert precise.sum() > 10
    together = study.onnx(tmp_path / "x")(inputs)[precise]
    np.testing.assert_allclose(logit(together), logit(each[:, precise]).mean(0), atol=5e-3)

    scan = ["--genome", study.genome, "--tracks", study.tracks, "--per-tile"]
    locusfit("predict", tmp_path / "x", *scan, "-o", tmp_path / "x.bedGraph")
    tiles = study.onnx(tmp_path / "x", "tile_score")(inputs)[:, 0]
    scores = study.signal(tmp_path / "x.bedGraph", "chr4")[starts]
    np.testing.assert_allclose(scores, tiles, atol=1e-5)
