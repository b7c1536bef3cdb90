"""Every architecture's ONNX model passes the checker and gives predict's scores."""

import json
import shutil

import numpy as np
import onnx
import pytest
from study import SMALL_TAD, TILE, one_hot

TAD = [f"{depth}layerCNN{tail}" for depth in (1, 2, 3, 4) for tail in ("", "_LSTM", "_Dense")]


@pytest.mark.parametrize("architecture", [*TAD, "8layerCNN"])
def test_tad_architectures(locusfit, study, tmp_path, architecture):
    settings = SMALL_TAD | {"model.architecture": architecture, "model.dense_layers": 2}
    settings |= {"model.init": "he", "train.epochs": 1}
    settings["augment.reverse_complement"] = architecture[0] in "24"
    run = study.train("tad-paper", study.windows, tmp_path / "run", settings)
    letters = [study.chromosomes["chr4"][start : start + 400] for start in range(200, 3000, 400)]
    (tmp_path / "x.fa").write_text("".join(f">{i}\n{x}\n" for i, x in enumerate(letters)))
    rows = locusfit("predict", run, "--sequences", tmp_path / "x.fa").stdout.splitlines()[1:]
    expected = np.array([[float(row.split("\t")[1])] for row in rows])
    assert np.ptp(expected) > 1e-4

    model = study.onnx(run)
    for batch in (1, len(letters)):
        scores = model({"sequence": np.stack([one_hot(x) for x in letters[:batch]])})
        np.testing.assert_allclose(scores, expected[:batch], atol=1e-5, strict=False)


@pytest.fixture(scope="module")
def stranded(study):
    """Tracks of which two are each other's strand mates, and tiles with them."""
    tracks = shutil.copytree(study.tracks, study.folder / "stranded tracks")
    (tracks / "active.bedGraph.gz").rename(tracks / "rna.plus.bedGraph.gz")
    (tracks / "repressed.bedGraph.gz").rename(tracks / "rna.minus.bedGraph.gz")
    inputs = ["--genome", study.genome, "--labels", study.sites, "--tracks", tracks]
    return tracks, study.prepare_tiles("stranded", *inputs)


@pytest.mark.parametrize(
    ("config", "margin", "settings"),
    [
        ("zdna-window", 0, {"augment.reverse_complement": "true"}),
        ("zdna-cnn", 24, {}),
        ("zdna-track", 92, {"augment.reverse_complement": "true"}),
        (
            "zdna",
            60,
            {"model.conv_layers": 2, "model.kernel_length": "9 3", "model.lstm_layers": 1},
        ),
        ("tad-paper", 0, {"model.track_channels": 3}),
    ],
)
def test_models_with_tracks(locusfit, study, stranded, tmp_path, config, margin, settings):
    """`margin` is how far the scan's windows reach beyond the bases that they score."""
    tracks, data = stranded
    settings = settings | {"model.kernels": 8, "model.lstm_units": 5, "model.init": "he"}
    run = study.train(config, data, tmp_path / "run", settings | {"train.epochs": 1})
    arguments = ["--genome", study.genome, "--tracks", tracks, "-o", tmp_path / "x.bedGraph"]
    (tmp_path / "regions.bed").write_text("chr4\t0\t12000\n")
    locusfit("predict", run, *arguments, "--regions", tmp_path / "regions.bed")

    step = TILE - 2 * margin
    cells = np.arange(2, 22) * step
    scores = study.onnx(run)(study.dense_inputs("chr4", cells - margin, tracks))
    scores = scores[:, margin:-margin] if margin else np.repeat(scores, TILE)
    expected = study.signal(tmp_path / "x.bedGraph", "chr4")[cells[0] : cells[-1] + step]
    assert np.ptp(np.log(expected)) > 0.01
    np.testing.assert_allclose(scores.ravel(), expected, atol=1e-5)
    np.testing.assert_allclose(scores.ravel(), expected, rtol=1e-3)

    metadata = {entry.key: entry.value for entry in onnx.load(run / "model.onnx").metadata_props}
    assert json.loads(metadata["tracks"]) == ["noise_0001", "noise_0002", "rna.minus", "rna.plus"]
