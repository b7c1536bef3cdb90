"""sweep and status: grids, ranking, halving, cross-validation and workers."""

import json
import resource
import statistics

import numpy as np
import pytest
from study import SMALL_ZDNA, options, stored
from sweeps import TINY, Background, arguments, events, outcome_of, rows_of


@pytest.fixture
def sweep(locusfit, study, tmp_path):
    def run(name, settings, *more, **keywords):
        words = arguments("sweep", study.windows, tmp_path / name, TINY | settings, *more)
        locusfit(*words, **keywords)
        return tmp_path / name

    return run


def listed(locusfit, config, settings):
    return locusfit.json("sweep", "-c", config, "--dry-run", *options(settings))["trials"]


def test_the_papers_grid_has_1776_trials(locusfit):
    trials = listed(locusfit, "tad-grid", {})
    assert len({trial["trial"] for trial in trials}) == len(trials) == 1776
    for settings in (trial["settings"] for trial in trials):
        assert ("model.lstm_units" in settings) == ("LSTM" in settings["model.architecture"])
        assert ("model.dense_layers" in settings) == ("Dense" in settings["model.architecture"])
    assert "\n1776 trials\n" in locusfit("sweep", "-c", "tad-grid", "--dry-run").stdout


def test_a_trial_is_one_network(locusfit, tmp_path):
    (tmp_path / "many.ini").write_text("[model]\nkernels = 8\n[ensemble]\nseeds = 3\n")
    (trial,) = listed(locusfit, tmp_path / "many.ini", {})
    assert "ensemble.seeds" not in trial["settings"]
    words = ["-c", "tad-paper", "--dry-run", "--ensemble.seeds=3"]
    assert "`locusfit ensemble`" in locusfit.refusal("sweep", *words, status=2)


def test_a_dry_run_estimates_the_time_and_writes_nothing(locusfit, study, tmp_path):
    words = ["-c", "zdna-grid", "--data", study.tiles, "-o", tmp_path / "sweep", "--dry-run"]
    preview = locusfit.json("sweep", *words)
    assert not any("obstacle" in trial for trial in preview["trials"])
    assert preview["seconds_at_most"] == pytest.approx(50 * preview["seconds_per_epoch"])
    assert not (tmp_path / "sweep").exists()


def test_a_larger_sample_includes_a_smaller_one_with_every_seed(locusfit):
    def ids(**settings):
        settings = {f"sweep.{key}": value for key, value in settings.items()}
        return {t["trial"] for t in listed(locusfit, "tad-grid", settings | {"train.seed": "1,2"})}

    assert len(ids(sample=20)) == 40
    assert ids(sample=20) < ids(sample=50)
    assert ids(sample=20) != ids(sample=20, seed=2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[model]\nkernels = 8, many\n", "bad.ini:2: model.kernels cannot be"),
        ("[train]\nweight_decay = 0,01\n", "bad.ini:2: train.weight_decay"),
        ("[sweep]\n\nhalvng = yes\n", "bad.ini:3: unknown key"),
        ("[sweep]\nfolds = 2\n", "bad.ini:2: sweep.folds"),
        ("[sweep]\nfolds = 100\n[model]\nkernel_length = 300, 301\n", "used up by layer"),
        ("[train]\nseed = {0}\nbatch = {0}\n".format(str([*range(1, 201)])[1:-1]), "up to 20000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_grid_is_refused_before_anything_is_written(
    locusfit, study, tmp_path, text, expected
):
    (tmp_path / "bad.ini").write_text(text)
    words = ["-c", tmp_path / "bad.ini", "--data", study.windows, "-o", tmp_path / "sweep"]
    assert expected in locusfit.refusal("sweep", *words)
    assert not (tmp_path / "sweep").exists()


def test_refuses_foreign_folders_other_data_and_newer_formats(locusfit, study, sweep, tmp_path):
    folder = sweep("sweep", {})
    assert "other data" in locusfit.refusal(*arguments("sweep", study.tiles, folder, TINY))
    assert "not a sweep's" in locusfit.refusal(*arguments("sweep", study.windows, tmp_path, TINY))
    assert list(tmp_path.iterdir()) == [folder]
    (folder / "sweep.json").write_text('{"version": 2}')
    assert "upgrade" in locusfit.refusal("status", folder)


def test_the_best_trial_is_the_run_that_train_gives(locusfit, study, sweep, tmp_path):
    folder = sweep("a sweep", {"train.learning_rate": "0.001,0.01", "train.seed": "1,2"})
    rows = rows_of(folder)
    assert [row["rank"] for row in rows] == list("11223344")
    means = [float(row["repeats_mean"]) for row in rows]
    assert means == sorted(means, reverse=True)
    repeats = [float(row["valid_auc"]) for row in rows[:2]]
    assert float(rows[0]["repeats_sd"]) == pytest.approx(statistics.stdev(repeats), abs=1e-5)

    assert (folder / "best").resolve().name == rows[0]["trial"]
    assert [bool(row["test_auc"]) for row in rows] == [True] + 7 * [False]
    auc = locusfit.json("evaluate", folder / "best")["auc"]
    assert float(rows[0]["test_auc"]) == pytest.approx(auc, abs=1e-5)
    run = study.train(folder / "best/config.ini", study.windows, tmp_path / "run", {})
    assert (run / "model.h5").read_bytes() == (folder / "best/model.h5").read_bytes()

    status = locusfit.json("status", folder)
    assert status["trials"] == {"total": 8, "done": 8, "running": 0, "pending": 0, "failed": 0}
    assert status == json.loads((folder / "summary.json").read_text())
    assert locusfit("status", folder, "--tsv").stdout == (folder / "results.tsv").read_text()


def test_widening_reuses_finished_trials(sweep):
    sweep("widened", {})
    widened = sweep("widened", {"model.kernels": "6, 4.0, 2", "model.dense_units": "5,6"})
    trials = [entry["task"] for entry in events(widened, "claimed") if "-" not in entry["task"]]
    assert len(trials) == len(set(trials)) == 3
    assert outcome_of(widened) == outcome_of(sweep("fresh", {"model.kernels": "2,4,6"}))


def test_ranks_and_separate_workers_share_one_sweep(locusfit, study, sweep, tmp_path):
    settings = TINY | {"model.kernels": "2,3,4,5,6,7,8,9", "sweep.folds": 3}
    words = arguments("sweep", study.windows, tmp_path / "shared", settings)
    with Background(locusfit, words, ranks=2) as ranks, Background(locusfit, words) as lone:
        ranks.finish()
        lone.finish()
    assert len(events(tmp_path / "shared", "claimed")) == 8 + 3 + 1
    assert outcome_of(tmp_path / "shared") == outcome_of(sweep("alone", settings, "--parallel=1"))


def test_groups_of_ranks_train_each_trial_together(sweep):
    settings = {"model.kernels": "2,3,4", "train.epochs": 1, "sweep.folds": 3}
    groups, alone = (
        sweep("groups", settings, "--ranks-per-trial=2", ranks=4),
        sweep("one", settings),
    )
    for run in alone.glob("trials/*"):
        shared = stored(groups / "trials" / run.name, "parameters")
        assert not np.array_equal(shared, stored(run, "parameters"))
        np.testing.assert_allclose(shared, stored(run, "parameters"), atol=1e-4)
    assert rows_of(groups)[0]["cv_auc_sd"]


def test_halving_saves_epochs_and_the_full_grid_can_follow(locusfit, sweep):
    settings = {"model.kernels": "1,2,3,4,5,6,7,8,9", "train.epochs": 5}
    rules = {"sweep.halving": "true", "sweep.first_rung": 1, "sweep.reduction": 3}
    folder = sweep("halved", settings | rules, "--parallel=1")
    assert sorted(int(row["epochs"]) for row in rows_of(folder)) == [1] * 6 + [3, 3, 5]
    assert locusfit.json("status", folder)["halted"] == 8
    assert outcome_of(sweep("halved", settings)) == outcome_of(sweep("full", settings))


def test_cross_validates_a_model_of_bases_with_tracks(locusfit, study, tmp_path):
    settings = SMALL_ZDNA | {"model.kernels": "4,8", "model.conv_layers": 1, "train.epochs": 1}
    settings |= {"sweep.folds": 3, "sweep.finalists": 2, "sweep.rank_by": "average_precision"}
    words = ["-c", "zdna", "--data", study.tiles, "-o", tmp_path, *options(settings)]
    leader, second = locusfit.json("sweep", *words)["leaders"]
    folds = [e for e in events(tmp_path, "done") if e["task"].startswith(leader["trial"] + "-fold")]
    scores = [entry["figures"]["average_precision"] for entry in folds]
    spread = {
        name: leader["cross_validation"][name]["average_precision"] for name in ["mean", "sd"]
    }
    assert spread == pytest.approx(
        {"mean": statistics.mean(scores), "sd": statistics.stdev(scores)}
    )
    assert spread["mean"] >= second["cross_validation"]["mean"]["average_precision"]


def test_failed_trials_are_recorded_and_rank_last(locusfit, sweep, tmp_path):
    settings = {"model.architecture": "4layerCNN", "model.kernels": 4}
    settings |= {"train.learning_rate": "1e12,0.001", "model.kernel_length": "5,300"}
    folder = sweep("sweep", settings)
    rows = rows_of(folder)
    assert [row["state"] for row in rows] == ["done", "failed", "failed", "failed"]
    assert sum("diverged" in row["cause"] for row in rows) == 1
    assert sum("used up by layer" in row["cause"] for row in rows) == 2
    assert "diverged" in locusfit("status", folder).stdout
    sweep("hopeless", settings | {"train.learning_rate": 1e12}, status=1)


def test_a_trial_that_throws_is_tried_again_and_can_be_retried_later(study, sweep, tmp_path):
    settings = {"model.kernels": 2, "train.start_from": tmp_path / "later", "sweep.retries": 2}
    folder = sweep("sweep", settings, status=1)
    assert len(events(folder, "crashed")) == 3
    assert "does not exist" in rows_of(folder)[0]["cause"]
    study.locusfit(
        *arguments("train", study.windows, tmp_path / "later", TINY | {"model.kernels": 2})
    )
    assert rows_of(sweep("sweep", settings, "--retry-failed"))[0]["state"] == "done"


def test_trials_share_each_workers_own_gpu(emulated, study, tmp_path):
    settings = TINY | {"model.kernels": "1,2,3,4", "train.epochs": 1, "train.batch": 200}
    settings |= {"train.device": "cuda", "train.engine": "fused", "model.kernel_length": 3}
    words = arguments("sweep", study.windows, tmp_path, settings, "--parallel=2")
    log = emulated(*words, ranks=2).stderr
    assert "2 trial(s) at a time on GPU 0" in log and "2 trial(s) at a time on GPU 1" in log
    assert [row["state"] for row in rows_of(tmp_path)] == 4 * ["done"]


def test_a_grid_of_thousands_of_families_is_refused_within_little_memory(locusfit, tmp_path):
    def upto(most):
        return ",".join(map(str, range(1, most + 1)))

    (tmp_path / "huge.ini").write_text(
        "[model]\narchitecture = zdna, zdna-track, zdna-window\n"
        f"conv_layers = {upto(32)}\nlstm_layers = {upto(16)}\n[train]\nbatch = {upto(20_000)}\n"
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    message = locusfit.refusal("sweep", "-c", tmp_path / "huge.ini", "--dry-run", preexec_fn=cap)
    assert "has 30720000 trials" in message and "up to 20000" in message
