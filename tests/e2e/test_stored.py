"""Folders that released versions wrote must open whole, give the same results, and continue.

Each archive in tests/stored is of one format version and is never made again. The first holds
simulated inputs, two data sets, a run on each, a sweep with a halted trial, and in expected/ what
the program that wrote them gave. A later one is unpacked over it, and holds what that version
changed: version 2 has runs and an ensemble. Folders name their data by relative paths.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
from study import stored

ARCHIVES = sorted((Path(__file__).parents[1] / "stored").glob("version-*.tar.xz"))
RUNS = {"window-run": "windows", "tile-run": "tiles"}


@pytest.fixture(autouse=True, params=ARCHIVES, ids=lambda path: path.name.split(".")[0])
def unpacked(request, tmp_path, monkeypatch):
    for path in ARCHIVES[: ARCHIVES.index(request.param) + 1]:
        with tarfile.open(path) as archive:
            archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def expected(name):
    return Path("expected", name).read_text()


def base_scores(path):
    starts, ends, scores = np.loadtxt(path, usecols=(1, 2, 3), unpack=True)
    return np.repeat(scores, (ends - starts).astype(int))


@pytest.mark.parametrize("data", RUNS.values())
def test_a_data_set_opens(locusfit, data):
    assert locusfit("inspect", data, "--fasta").stdout == expected(f"{data}.fa")
    assert not any(locusfit.json("inspect", data)["leakage"].values())


def test_the_same_inputs_still_give_the_same_data_sets(locusfit):
    """Or a run could not be resumed on data that was prepared again."""
    common = ["--genome", "inputs/genome.fa.gz", "--flank", 8, "--split", "stratified"]
    for data, inputs in {
        "windows": ["--positives", "inputs/marks.bed", "--window", 60],
        "tiles": ["--labels", "inputs/marks.bed", "--tile", 400, "--tracks", "inputs/tracks"],
    }.items():
        again = locusfit.json("prepare", "-o", f"{data}-again", *common, *inputs)
        assert again["id"] == locusfit.json("inspect", data)["id"]


@pytest.mark.parametrize("run", [*RUNS, "ensemble"])
def test_a_model_gives_the_same_scores(locusfit, run):
    if run not in RUNS and not Path(run).exists():
        pytest.skip("version 1 has no ensembles")
    before = json.loads(expected(f"{run}.json"))
    now = locusfit.json("evaluate", run, "--precision", "fp32")
    for key in ("samples", "auc", "average_precision", "f1"):
        assert now[key] == pytest.approx(before[key], abs=1e-6)

    Path("region.bed").write_text("chr2\t1000\t2000\n")
    inputs = ["--genome", "inputs/genome.fa.gz", "--regions", "region.bed", "--precision", "fp32"]
    tracks = ["--tracks", "inputs/tracks"] if run == "tile-run" else []
    locusfit("predict", run, *inputs, *tracks, "-o", "now.bedGraph")
    wanted = base_scores(f"expected/{run}.bedGraph")
    assert base_scores("now.bedGraph") == pytest.approx(wanted, abs=1e-5)
    locusfit("export", run, "-o", "model.onnx")


@pytest.mark.parametrize("run", RUNS)
def test_a_run_continues_as_it_would_have(locusfit, run):
    folder = Path(run)
    start, epochs = stored(folder, "parameters"), stored(folder, "epochs")
    settings = ["-c", folder / "config.ini", "--train.epochs=5"]
    assert locusfit.json("train", *settings, "--data", RUNS[run], "-o", run)["epochs"] == 5
    assert (stored(folder, "epochs")[:3, : epochs.shape[1]] == epochs).all()
    wanted = np.loadtxt(f"expected/{run}-epoch5.txt")
    error = np.linalg.norm(stored(folder, "parameters") - wanted)
    assert error < 0.05 * np.linalg.norm(wanted - start)


def test_a_sweep_opens_and_continues(locusfit):
    before = json.loads(Path("sweep/summary.json").read_text())
    now = locusfit.json("status", "sweep")
    assert now["trials"] == before["trials"] and now["halted"] == 1
    assert now["leaders"][0]["valid"] == before["leaders"][0]["valid"]
    assert locusfit.json("evaluate", "sweep/best")["auc"] == before["leaders"][0]["test"]["auc"]

    grid = ["-c", "sweep.ini", "--model.kernels=4,6,8"]
    locusfit("sweep", *grid, "--data", "windows", "-o", "sweep")
    now = locusfit.json("status", "sweep")
    assert (now["trials"]["total"], now["trials"]["done"], now["halted"]) == (3, 3, 0)
    assert now["epochs"] == 9
