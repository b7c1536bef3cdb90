"""train, evaluate and predict with device=cuda, on emulated GPUs and on real ones."""

import subprocess
import time

import numpy as np
import pytest
from study import SMALL_ZDNA, options, stored

SMALL = {"model.architecture": "2layerCNN", "model.kernels": 4, "train.epochs": 1}
SMALL |= {"train.batch": 7, "train.threads": 1}


def training(data, run, settings=None, config="tad-paper"):
    return ["train", "-c", config, "--data", data, "-o", run, *options(SMALL | (settings or {}))]


@pytest.fixture(scope="module")
def cpu_run(locusfit, study):
    locusfit(*training(study.windows, study.folder / "cpu run", {"train.device": "cpu"}))
    return study.folder / "cpu run"


def assert_same_weights(got, want):
    np.testing.assert_allclose(stored(got, "parameters"), stored(want, "parameters"), atol=2e-4)


def test_two_gpus_train_what_the_cpu_trains(on_gpus, study, cpu_run, tmp_path):
    log = on_gpus(*training(study.windows, tmp_path / "run"), ranks=2).stderr
    assert "device: cuda (" in log
    assert "torch engine (cuda), fp32, 2 rank(s)" in log
    assert_same_weights(tmp_path / "run", cpu_run)


def test_the_fused_engine_trains_on_tracks(on_gpus, locusfit, study, tmp_path):
    settings = SMALL_ZDNA | {"model.architecture": "zdna", "model.kernels": 4}
    settings |= {"train.engine": "fused"}
    reference = settings | {"train.device": "cpu", "train.engine": "torch"}
    locusfit(*training(study.tiles, tmp_path / "cpu", reference, "zdna"))
    log = on_gpus(*training(study.tiles, tmp_path / "gpu", settings, "zdna"), ranks=2).stderr
    assert "fused engine (cuda)" in log
    assert_same_weights(tmp_path / "gpu", tmp_path / "cpu")


def test_evaluate_and_predict_agree_with_the_cpu(on_gpus, locusfit, study, cpu_run, tmp_path):
    fasta = tmp_path / "windows.fa"
    fasta.write_text("".join(f">{n}\n{s}\n" for n, _, s in study.records(study.windows, "test")))

    def scores(program, device, ranks):
        table = program("predict", cpu_run, "--sequences", fasta, "--device", device, ranks=ranks)
        return [float(line.split("\t")[1]) for line in table.stdout.splitlines()[1:]]

    np.testing.assert_allclose(scores(on_gpus, "cuda", 2), scores(locusfit, "cpu", 1), atol=1e-5)
    got = on_gpus.json("evaluate", cpu_run, "--device", "cuda", "--engine", "fused", ranks=2)
    want = locusfit.json("evaluate", cpu_run, "--device", "cpu")
    assert got["auc"] == pytest.approx(want["auc"], abs=2e-3)


def test_without_a_gpu_cuda_is_refused_and_auto_says_why(locusfit, study, tmp_path):
    start = time.monotonic()
    message = locusfit.refusal(*training(study.windows, tmp_path / "run", {"train.device": "cuda"}))
    assert time.monotonic() - start < 10
    assert not (tmp_path / "run").exists()
    reason = message.partition("cannot use the cuda device: ")[2].partition(";")[0]
    assert any(word in reason for word in ["driver", "no GPU is visible", "without CUDA"])
    assert f"device: cpu ({reason})" in locusfit(*training(study.windows, tmp_path / "run")).stderr


def test_more_ranks_than_gpus_are_refused(emulated, study, tmp_path):
    message = emulated.refusal(*training(study.windows, tmp_path / "run"), ranks=3)
    assert message.count("ranks 0 and 2 would share a GPU") == 1
    assert "runs 3 ranks, and rank 2 sees 2 GPU(s); start one rank for each GPU" in message


@pytest.mark.parametrize(
    ("visible", "said"),
    [
        (["1", "0"], "fused engine (cuda), fp32, 2 rank(s)"),  # As srun --gpus-per-task=1 sets it.
        (["0", ""], "device: cpu (on rank 1, no GPU is visible to this process)"),
    ],
)
def test_each_rank_may_see_its_own_gpus(emulated, study, cpu_run, tmp_path, visible, said):
    arguments = training(study.windows, tmp_path / "run", {"train.engine": "fused"})
    first, second = (
        ["env", f"CUDA_VISIBLE_DEVICES={v}", emulated.path, *arguments] for v in visible
    )
    command = ["mpirun", "--oversubscribe", "-n", "1", *first, ":", "-n", "1", *second]
    result = subprocess.run(command, env=emulated.environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert said in result.stderr
    assert_same_weights(tmp_path / "run", cpu_run)


@pytest.mark.parametrize(
    ("fault", "said"),
    [("stall", "no answer from rank 1 on"), ("error", "NCCL failed in rank 1 on")],
)
def test_a_failing_rank_ends_the_job_and_is_named(emulated, study, tmp_path, fault, said):
    faulty = emulated.with_environment(EMULATED_NCCL_FAULT=f"1 3 {fault}", LOCUSFIT_NCCL_TIMEOUT=2)
    arguments = training(study.windows, tmp_path / "run", {"train.engine": "fused"})
    assert said in faulty.refusal(*arguments, ranks=2)


def test_running_out_of_memory_names_the_setting(emulated, study, tmp_path):
    small = emulated.with_environment(EMULATED_GPU_BYTES=34_000_000)
    settings = {"train.engine": "fused", "train.batch": 100}
    message = small.refusal(*training(study.windows, tmp_path / "run", settings))
    assert "the GPU is out of memory; lower train.batch" in message
