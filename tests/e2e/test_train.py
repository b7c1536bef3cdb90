"""train: ranks, resuming, the run's folder, configs and fine-tuning."""

import csv
import json
import shutil
import signal
import subprocess

import numpy as np
import pytest
from study import SMALL_TAD, SMALL_ZDNA, options, stored


@pytest.fixture
def train(study, tmp_path):
    def run(name, settings=None, **keywords):
        settings = SMALL_TAD | {"train.epochs": 2, "train.threads": 1} | (settings or {})
        return study.train("tad-paper", study.windows, tmp_path / name, settings, **keywords)

    return run


def epochs_of(run):
    with open(run / "metrics.tsv") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_learns_planted_boundaries(locusfit, study, tmp_path):
    settings = {"model.architecture": "1layerCNN", "model.pool": 100, "model.pool_stride": 50}
    settings |= {"train.learning_rate": 0.01, "train.epochs": 80, "train.patience": 80}
    run = study.train("tad-paper", study.windows, tmp_path / "run", settings)
    assert locusfit.json("evaluate", run)["auc"] > 0.85


def test_kernels_start_as_the_enriched_words_on_both_strands(locusfit, study, tmp_path):
    random = np.random.default_rng(0)
    for name, word in [("positives", "GGATCA"), ("negatives", "")]:
        letters = ["".join(random.choice(list("ACGT"), 100)) for _ in range(200)]
        records = [f">{name}{i}\n{(x[:40] + word + x[40:])[:100]}\n" for i, x in enumerate(letters)]
        (tmp_path / name).write_text("".join(records))
    inputs = ["--positives", tmp_path / "positives", "--negatives", tmp_path / "negatives"]
    locusfit("prepare", "-o", tmp_path / "data", *inputs)
    settings = SMALL_TAD | {"train.epochs": 1, "train.learning_rate": 1e-12}
    run = study.train("tad-paper", tmp_path / "data", tmp_path / "run", settings)
    kernels = stored(run, "weights")[: 9 * 4 * 12].reshape(9, 4, 12)
    words = ["".join("ACGT"[base] for base in kernel) for kernel in kernels[1:7].argmax(1).T]
    assert set(words[:2]) == {"GGATCA", "TGATCC"}


def test_learns_sites_that_need_both_sequence_and_tracks(locusfit, study):
    assert locusfit.json("evaluate", study.tile_run)["per_base"]["f1"] > 0.6


@pytest.mark.parametrize(("ranks", "batch"), [(2, 33), (3, 2)])  # Uneven and empty shares.
def test_ranks_give_the_single_ranks_weights(train, ranks, batch):
    settings = {"train.batch": batch, "train.epochs": 1, "augment.reverse_complement": "true"}
    one, many = train("one", settings), train("many", settings, ranks=ranks)
    np.testing.assert_allclose(stored(many, "parameters"), stored(one, "parameters"), atol=1e-4)
    np.testing.assert_allclose(stored(many, "epochs")[:, :3], stored(one, "epochs")[:, :3], 1e-4)


def test_the_torch_engine_trains_the_same_model(train):
    fused, torch = train("fused"), train("torch", {"train.engine": "torch"})
    np.testing.assert_allclose(stored(torch, "parameters"), stored(fused, "parameters"), atol=1e-4)


def test_both_engines_train_the_same_model_on_tracks(study, tmp_path):
    fused, torch = (
        study.train(
            "zdna", study.tiles, tmp_path / e, SMALL_ZDNA | {"train.epochs": 1, "train.engine": e}
        )
        for e in ("fused", "torch")
    )
    np.testing.assert_allclose(stored(torch, "parameters"), stored(fused, "parameters"), atol=1e-4)


def test_bf16_stays_close_to_fp32(train):
    full, half = train("fp32"), train("bf16", {"train.precision": "bf16"})
    assert not np.array_equal(stored(half, "parameters"), stored(full, "parameters"))
    np.testing.assert_allclose(stored(half, "epochs")[:, :2], stored(full, "epochs")[:, :2], 0.01)


def test_more_epochs_continue_a_run_exactly(train):
    settings = {"train.average": 0.9, "train.epochs": 4}
    train("continued", settings | {"train.epochs": 2})
    continued, unbroken = train("continued", settings), train("unbroken", settings)
    for name in ["parameters", "adam_variance", "average", "weights"]:
        assert np.array_equal(stored(continued, name), stored(unbroken, name))


def test_resumes_on_another_number_of_ranks(train):
    train("continued", {"train.epochs": 1}, ranks=2)
    continued, unbroken = train("continued"), train("unbroken")
    assert len(epochs_of(continued)) == 2
    np.testing.assert_allclose(
        stored(continued, "parameters"), stored(unbroken, "parameters"), atol=1e-4
    )


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_bitwise(locusfit, study, train, tmp_path, stop):
    settings = SMALL_TAD | {"train.epochs": 20, "train.patience": 99, "train.threads": 1}
    settings |= {"train.checkpoint_seconds": 0, "train.batch": 60}
    arguments = ["-c", "tad-paper", "--data", study.windows, "-o", tmp_path / "stopped"]
    command = locusfit.command("train", *arguments, *options(settings))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("epoch"))
        process.send_signal(stop)
        assert process.wait() == (-stop if stop == signal.SIGKILL else 75)
    assert not (tmp_path / "stopped/summary.json").exists()
    settings["train.checkpoint_seconds"] = 300
    resumed, unbroken = train("stopped", settings), train("unbroken", settings)
    assert np.array_equal(stored(resumed, "parameters"), stored(unbroken, "parameters"))
    assert (resumed / "model.h5").read_bytes() == (unbroken / "model.h5").read_bytes()


def test_stops_early_and_keeps_the_best_epoch(locusfit, study, tmp_path):
    settings = SMALL_TAD | {"train.patience": 2, "train.learning_rate": 0.02}
    run = study.train("tad-paper", study.tiles, tmp_path / "run", settings)  # Soon overfits.
    epochs = epochs_of(run)
    best = min(epochs, key=lambda epoch: float(epoch["valid_loss"]))
    assert len(epochs) == int(best["epoch"]) + 2
    assert json.loads((run / "summary.json").read_text())["best_epoch"] == int(best["epoch"])
    result = locusfit.json("evaluate", run, "--split", "valid")
    assert result["auc"] == pytest.approx(float(best["valid_auc"]), abs=1e-5)


def test_streams_data_that_exceeds_its_memory(locusfit, study, tmp_path):
    inputs = ["--genome", study.genome, "--labels", study.sites, "--flank", 2000]
    data = study.prepare_tiles("large", *inputs, "--shard-mb", 1)
    assert len(list(data.glob("train-*"))) > 2
    settings = SMALL_ZDNA | {"train.epochs": 1, "train.memory_mb": 1, "train.batch": 7}
    one = study.train("zdna", data, tmp_path / "one", settings)
    two = study.train("zdna", data, tmp_path / "two", settings, ranks=2)
    np.testing.assert_allclose(stored(two, "parameters"), stored(one, "parameters"), atol=1e-4)


def test_the_saved_config_repeats_the_run(study, train, tmp_path):
    first = train("first", {"train.seed": 5, "model.kernels": "8 12"})
    again = study.train(first / "config.ini", study.windows, tmp_path / "again", {})
    assert np.array_equal(stored(again, "parameters"), stored(first, "parameters"))


@pytest.mark.parametrize("change", ["--train.seed=2", "--model.dropout=0.1", "--train.epochs=1"])
def test_refuses_a_folder_that_holds_another_run(locusfit, study, train, change):
    run = train("run")
    before = files_of(run)
    arguments = ["-c", run / "config.ini", "--data", study.windows, "-o", run, change]
    assert change[2:].split("=")[0] in locusfit.refusal("train", *arguments)
    assert files_of(run) == before


def test_refuses_other_data_and_foreign_folders(locusfit, study, train, tmp_path):
    run = train("run")
    arguments = ["train", "-c", run / "config.ini", "--data", study.tiles, "-o"]
    assert "other data" in locusfit.refusal(*arguments, run)
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a run's folder" in locusfit.refusal(*arguments, tmp_path, ranks=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes.txt", "run"]


def test_a_damaged_checkpoint_is_named_and_left_alone(locusfit, study, train):
    run = train("run")
    damaged = bytearray((run / "checkpoint.h5").read_bytes())
    damaged[damaged.index(stored(run, "adam_mean")[:8].tobytes())] ^= 1
    (run / "checkpoint.h5").write_bytes(damaged)
    arguments = ["-c", run / "config.ini", "--data", study.windows, "-o", run]
    assert "checkpoint.h5" in locusfit.refusal("train", *arguments)
    assert (run / "checkpoint.h5").read_bytes() == damaged


def test_divergence_is_an_error_with_a_fix(locusfit, study, tmp_path):
    arguments = ["-c", "tad-paper", "--data", study.windows, "-o", tmp_path / "run"]
    settings = {"model.architecture": "4layerCNN", "train.learning_rate": 1e12}
    assert "learning_rate" in locusfit.refusal("train", *arguments, *options(settings))
    assert not (tmp_path / "run/summary.json").exists()


def test_a_config_as_people_save_it_gives_the_same_run(study, tmp_path):
    clean = "[model]\narchitecture = 1layerCNN\nkernels = 8\n[train]\nepochs = 1\nbatch = 100\n"
    saved = (
        '\ufeff; mine\r\n[model]\r\n  architecture="1layercnn"\r\n\r\nKernels=8  # few\r\n'
        "[augment]\r\n[train]\r\n\tepochs = 1.0\r\nbatch = 1e2"
    )
    for name, text in [("clean", clean), ("saved", saved)]:
        (tmp_path / f"{name}.ini").write_bytes(text.encode())
        study.train(tmp_path / f"{name}.ini", study.windows, tmp_path / name, {})
    for file in ["config.ini", "model.h5"]:
        assert (tmp_path / "saved" / file).read_bytes() == (tmp_path / "clean" / file).read_bytes()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[model]\nkernels = 8\nkernals = 8\n", "bad.ini:3: unknown key"),
        ("[train]\n\nbatch = many\n", "bad.ini:3: train.batch cannot be"),
        ("[train]\nlearning_rate = 0,01\n", "only a sweep takes commas"),
        ("[train]\nseed = 1\nseed = 2\n", "bad.ini:3:"),
        ("epochs = 3\n", "did you mean 'train.epochs'"),
        ("[model]\nkernel_length = 300\n", "used up by layer 2"),
        ("[model]\narchitecture = zdna\n", "--labels and --tile"),
    ],
)
def test_a_bad_config_is_refused_before_anything_is_written(
    locusfit, study, tmp_path, text, expected
):
    (tmp_path / "bad.ini").write_text(text)
    arguments = ["-c", tmp_path / "bad.ini", "--data", study.windows, "-o", tmp_path / "run"]
    assert expected in locusfit.refusal("train", *arguments)
    assert not (tmp_path / "run").exists()


def test_fine_tuning_starts_from_the_same_function(locusfit, study, tmp_path):
    """Even though the new data has other scales and a further track, which sorts first."""
    tracks = shutil.copytree(study.tracks, tmp_path / "tracks")
    (tracks / "aaa.bed").write_text("chr1\t0\t9000\nchr4\t0\t90000\n")
    inputs = ["--genome", study.genome, "--labels", study.sites, "--tracks", tracks]
    data = study.prepare_tiles("more tracks", *inputs, "--exclude-chroms", "chr2")
    settings = {"train.start_from": study.tile_run, "train.learning_rate": 1e-12, "train.epochs": 1}
    run = study.train(study.tile_run / "config.ini", data, tmp_path / "run", settings)
    before, after = (locusfit.json("evaluate", r)["per_base"] for r in (study.tile_run, run))
    assert after["average_precision"] == pytest.approx(before["average_precision"], abs=1e-3)

    arguments = ["-c", run / "config.ini", "--data", data, "-o", tmp_path / "other"]
    assert "layer 1 differs" in locusfit.refusal("train", *arguments, "--model.kernels=9")


@pytest.mark.parametrize("arguments", [["-c", "tad-paper"], ["-c", "zdna", "--predict"]])
def test_bench_reports_a_speed(locusfit, arguments):
    result = locusfit.json("bench", *arguments, "--seconds", 0.05, "--window", 300, ranks=2)
    assert result["samples_per_s"] > 0
    assert (result["engine"], result["precision"], result["ranks"]) == ("fused", "fp32", 2)
