"""evaluate, against scikit-learn."""

import json
import shutil

import numpy as np
import pytest
from scipy.special import logit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from study import TILE, stored


def reference(labels, scores, threshold):
    calls = scores >= threshold
    return {
        "samples": len(labels),
        "auc": metrics.roc_auc_score(labels, scores),
        "average_precision": metrics.average_precision_score(labels, scores),
        "accuracy": metrics.accuracy_score(labels, calls),
        "mcc": metrics.matthews_corrcoef(labels, calls),
        "precision": metrics.precision_score(labels, calls, zero_division=0),
        "recall": metrics.recall_score(labels, calls),
        "f1": metrics.f1_score(labels, calls),
    }


def assert_matches(result, labels, scores, tolerance):
    (label,) = result["labels"].values()
    expected = reference(labels, scores, label["threshold"])
    assert {key: result[key] for key in expected} == pytest.approx(expected, abs=tolerance)


def tile_starts(study, data, split):
    return [int(name.split(":")[1].split("-")[0]) for name, _, _ in study.records(data, split)]


def on_tiles(values, starts):
    """[tiles, TILE], with NaN past the chromosome's end."""
    padded = np.concatenate([values, np.full(TILE, np.nan)])
    return np.stack([padded[start : start + TILE] for start in starts])


@pytest.mark.parametrize("ranks", [1, 3])
def test_window_metrics_and_intervals(locusfit, study, tmp_path, ranks):
    records = study.records(study.windows, "test")
    (tmp_path / "test.fa").write_text("".join(f">{name}\n{bases}\n" for name, _, bases in records))
    table = locusfit("predict", study.window_run, "--sequences", tmp_path / "test.fa").stdout
    scores = np.array([float(row.split("\t")[1]) for row in table.splitlines()[1:]])
    labels = np.array([label for _, label, _ in records])
    result = locusfit.json("evaluate", study.window_run, ranks=ranks)
    assert_matches(result, labels, scores, 1e-9)
    assert [label["threshold"] for label in result["labels"].values()] == [0.5]

    random = np.random.default_rng(0)
    draws = random.integers(len(labels), size=(400, len(labels)))
    resampled = [metrics.roc_auc_score(labels[draw], scores[draw]) for draw in draws]
    assert result["intervals"]["auc"] == pytest.approx(
        np.percentile(resampled, [2.5, 97.5]), abs=0.03
    )
    chance = [metrics.roc_auc_score(labels, random.random(len(labels))) for _ in draws]
    assert result["random_auc"]["0.95"] == pytest.approx(np.percentile(chance, 95), abs=0.02)


def test_per_base_metrics_leave_out_the_blacklist(locusfit, study, tmp_path):
    blacklist = tmp_path / "blacklist.bed"
    blacklist.write_text("chr4\t1100\t1300\nchr4\t50250\t90250\nchr4\t200000\t200150\n")
    inputs = ["--genome", study.genome, "--labels", study.sites, "--tracks", study.tracks]
    data = study.prepare_tiles("blacklisted", *inputs, "--blacklist", blacklist)
    starts = tile_starts(study, data, "test")
    dense = study.dense_inputs("chr4", starts)
    scores = study.onnx(study.tile_run)(dense)[..., 0]
    labels = on_tiles(study.signal(study.sites, "chr4"), starts) == 1
    scored = on_tiles(study.signal(blacklist, "chr4"), starts) == 0

    result = locusfit.json("evaluate", study.tile_run, "--data", data, ranks=2)
    assert_matches(result["per_base"], labels[scored], scores[scored], 2e-3)
    tile_logits = logit(study.onnx(study.tile_run, "tile_score")(dense)[:, 0])
    tile_logits += (logit((scores * scored).max(1)) - logit(scores.max(1))) / 2
    auc = metrics.roc_auc_score((labels & scored).any(1), tile_logits)
    assert result["auc"] == pytest.approx(auc, abs=1e-3)
    low, high = result["per_base"]["intervals"]["f1"]
    assert low < result["per_base"]["f1"] <= high


def test_the_threshold_is_the_best_on_validation(locusfit, study):
    starts = [start for start in tile_starts(study, study.tiles, "valid") if start < 200_000]
    scores = study.onnx(study.tile_run)(study.dense_inputs("chr3", starts)).ravel()
    labels = on_tiles(study.signal(study.sites, "chr3"), starts).ravel()
    precision, recall, _ = metrics.precision_recall_curve(labels, scores)
    best = np.max(2 * precision * recall / np.maximum(precision + recall, 1e-9))
    valid, test = (
        locusfit.json("evaluate", study.tile_run, "--split", split)["per_base"]
        for split in ("valid", "test")
    )
    assert valid["f1"] == pytest.approx(best, abs=0.01)
    assert test["labels"]["sites"]["threshold"] == valid["labels"]["sites"]["threshold"]
    assert 0.5 < scores.sum() / labels.sum() < 2  # Calibrated, though most negatives are skipped.


@pytest.mark.parametrize("name", ["calls.bed", "calls.bedGraph"])
def test_scores_another_tools_calls(locusfit, study, tmp_path, name):
    sites = [line.split()[:3] for line in study.sites.read_text().splitlines()]
    rows = [(c, int(start) + 5, int(end) + 9, 7 + i % 3) for i, (c, start, end) in enumerate(sites)]
    rows += [(c, start + 60, end + 60, 1 + 7 * (start % 2)) for c, start, end, _ in rows[::2]]
    columns = 4 if name.endswith("Graph") else 3
    (tmp_path / name).write_text("".join("\t".join(map(str, r[:columns])) + "\n" for r in rows))
    starts = tile_starts(study, study.tiles, "test")
    scores = on_tiles(study.signal(tmp_path / name, "chr4"), starts)
    labels = on_tiles(study.signal(study.sites, "chr4"), starts)
    inside = ~np.isnan(labels)
    result = locusfit.json("evaluate", tmp_path / name, "--data", study.tiles)
    assert_matches(result["per_base"], labels[inside], scores[inside], 1e-9)
    assert result["per_base"]["labels"]["sites"]["threshold"] == (7 if columns == 4 else 1)


def test_the_tile_head_is_a_ridge_logistic_regression_on_track_peaks(study):
    schema = json.loads((study.tiles / "manifest.json").read_text())["schema"]
    peaks, labels = [], []
    for chromosome in ("chr1", "chr2"):
        records = [r for r in study.records(study.tiles, "train") if r[0].startswith(chromosome)]
        starts = [int(name.split(":")[1].split("-")[0]) for name, _, _ in records]
        tracks = [study.signal(path, chromosome) for path in sorted(study.tracks.iterdir())]
        peaks += [[track[start : start + TILE].max() for track in tracks] for start in starts]
        labels += [label for _, label, _ in records]
    features = (np.array(peaks) * [track["scale"] for track in schema["tracks"]]) ** 0.3
    expected = LogisticRegression(C=0.1, fit_intercept=False, tol=1e-8)
    weights = expected.fit(np.c_[features, np.full(len(labels), 5)], labels).coef_[0]
    weights[-1] *= 5
    np.testing.assert_allclose(stored(study.tile_run, "tile_head"), weights, atol=1e-3)


def test_refuses_data_that_the_model_cannot_read(locusfit, study):
    assert "400" in locusfit.refusal("evaluate", study.window_run, "--data", study.tiles)
    bare = study.prepare_tiles("bare", "--genome", study.genome, "--labels", study.sites)
    assert "'active'" in locusfit.refusal("evaluate", study.tile_run, "--data", bare)


def test_notices_that_the_runs_data_was_replaced(locusfit, study, tmp_path):
    data = shutil.copytree(study.windows, tmp_path / "data")
    run = study.train(study.window_run / "config.ini", data, tmp_path / "run", {"train.epochs": 1})
    shutil.rmtree(data)
    assert "--data" in locusfit.refusal("evaluate", run)
    shutil.copytree(study.tiles, data)
    assert "no longer holds" in locusfit.refusal("evaluate", run)
