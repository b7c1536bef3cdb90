"""Signals, kills, frozen processes and full disks, for train and sweep."""

import contextlib
import os
import random
import signal
import subprocess
import time

import numpy as np
import pytest
from study import stored
from sweeps import (
    TINY,
    Background,
    arguments,
    children_of,
    events,
    is_alive,
    outcome_of,
    rows_of,
    wait_until,
)

KILLS = int(os.environ.get("LOCUSFIT_TEST_KILLS", 12))
ENDLESS = TINY | {"model.kernels": 2, "train.epochs": 10**6, "train.patience": 10**6}


def epochs_done(run):
    return len((run / "metrics.tsv").read_text().splitlines()) - 1 if has_model(run) else 0


def has_model(run):
    return (run / "metrics.tsv").exists()


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def under_way(sweep):
    """Waits for a trial with a checkpoint, and returns its folder."""
    return wait_until(lambda: next(filter(has_model, sweep.glob("trials/*")), None))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2])
def test_a_signal_to_one_rank_stops_and_saves_all(locusfit, study, tmp_path, number):
    with Background(locusfit, arguments("train", study.windows, tmp_path, ENDLESS), 2) as job:
        wait_until(lambda: has_model(tmp_path))
        os.kill(children_of(job.pid)[1], number)
        assert "stopped in epoch" in job.finish(75)


@pytest.mark.parametrize(("ranks", "group"), [(2, 1), (4, 2)])
def test_a_signal_to_one_rank_stops_a_whole_sweep(locusfit, study, tmp_path, ranks, group):
    settings = ENDLESS | {"model.kernels": "2,3,4"}
    more = ["--parallel=1", f"--ranks-per-trial={group}"]
    words = arguments("sweep", study.windows, tmp_path, settings, *more)
    with Background(locusfit, words, ranks) as job:
        wait_until(lambda: len(list(tmp_path.glob("trials/*/metrics.tsv"))) == 2)
        status = locusfit.json("status", tmp_path)
        assert (status["workers"], status["trials"]["running"]) == (2, 2)
        os.kill(children_of(job.pid)[-1], signal.SIGUSR1)
        job.finish(75)
    assert len(events(tmp_path, "released")) == 2
    assert locusfit.json("status", tmp_path)["trials"]["pending"] == 3
    assert not (tmp_path / "summary.json").exists()


def test_a_stalled_rank_ends_the_job_with_its_name(locusfit, study, tmp_path):
    settings = ENDLESS | {"train.stall_seconds": 3}
    with Background(locusfit, arguments("train", study.windows, tmp_path, settings), 3) as job:
        wait_until(lambda: has_model(tmp_path))
        ranks = children_of(job.pid)
        os.kill(ranks[2], signal.SIGSTOP)
        assert f"locusfit: rank 2 on {os.uname().nodename} stalled or died" in job.finish(1)
    wait_until(lambda: not any(map(is_alive, ranks)))


def test_a_dead_rank_ends_the_job_with_its_name(locusfit, study, tmp_path):
    with Background(locusfit, arguments("train", study.windows, tmp_path, ENDLESS), 2) as job:
        wait_until(lambda: has_model(tmp_path))
        os.kill(children_of(job.pid)[1], signal.SIGKILL)
        assert "rank 1" in job.finish(128 + signal.SIGKILL)


def test_a_job_that_was_suspended_as_a_whole_carries_on(locusfit, study, tmp_path):
    settings = ENDLESS | {"train.stall_seconds": 2}
    with Background(locusfit, arguments("train", study.windows, tmp_path, settings), 2) as job:
        wait_until(lambda: has_model(tmp_path))
        ranks = children_of(job.pid)
        for number, pause in [(signal.SIGSTOP, 3), (signal.SIGCONT, 0.5), (signal.SIGUSR1, 0)]:
            for rank in ranks:
                os.kill(rank, number)
            time.sleep(pause)
        job.finish(75)


def test_a_hung_file_ends_a_single_rank(locusfit, study, tmp_path):
    os.mkfifo(tmp_path / "run.json")  # Opening it waits for a writer that never comes.
    words = arguments("train", study.windows, tmp_path, ENDLESS | {"train.stall_seconds": 0.5})
    assert "made no progress" in locusfit.refusal(*words)


@pytest.mark.parametrize("command", ["train", "sweep"])
def test_no_process_outlives_a_killed_launcher(locusfit, study, tmp_path, command):
    with Background(locusfit, arguments(command, study.windows, tmp_path, ENDLESS), 2) as job:
        wait_until(lambda: any(tmp_path.rglob("metrics.tsv")))
        processes = children_of(job.pid)
        processes += [child for rank in processes for child in children_of(rank)]
        job.kill()
        wait_until(lambda: not any(map(is_alive, processes)), 10)


def test_a_stale_writer_cannot_touch_a_resumed_run(locusfit, study, tmp_path):
    words = arguments("train", study.windows, tmp_path, ENDLESS)
    with Background(locusfit, words) as stale:
        wait_until(lambda: has_model(tmp_path))
        stale.signal_all(signal.SIGSTOP)
        epochs = epochs_done(tmp_path)
        with Background(locusfit, words) as heir:
            wait_until(lambda: epochs_done(tmp_path) > epochs + 2)
            heir.terminate()
            heir.finish(75)
        before = files_of(tmp_path)
        stale.signal_all(signal.SIGCONT)
        assert "taken over" in stale.finish(1)
    assert files_of(tmp_path) == before


def test_a_frozen_workers_trial_is_taken_over(locusfit, study, tmp_path):
    settings = TINY | {"model.kernels": 4, "train.epochs": 200, "sweep.lease_seconds": 1}
    folder = tmp_path / "sweep"
    words = arguments("sweep", study.windows, folder, settings)
    with Background(locusfit, words) as frozen:
        run = under_way(folder)
        frozen.signal_all(signal.SIGSTOP)
        first_epoch = stored(run, "epochs")[0]
        assert "taking over" in locusfit(*words).stderr
        before = files_of(folder)
        frozen.signal_all(signal.SIGCONT)
        assert "taken over by another worker" in frozen.finish()
    assert files_of(folder) == before
    assert np.array_equal(stored(run, "epochs")[0], first_epoch)  # Even its time: not done again.
    locusfit(*arguments("sweep", study.windows, tmp_path / "calm", settings))
    assert outcome_of(folder) == outcome_of(tmp_path / "calm")


def test_a_trial_that_keeps_crashing_takes_no_other_down(locusfit, study, tmp_path):
    """Whenever the trial with 64 kernels starts, its process gets a segmentation fault."""
    settings = TINY | {"model.kernels": "64,3,2", "train.epochs": 100, "sweep.retries": 2}
    words = arguments("sweep", study.windows, tmp_path, settings, "--parallel=3")
    with Background(locusfit, words) as job:
        culprit = wait_until(lambda: events(tmp_path, "claimed"))[0]["task"]
        for tries in range(3):
            wait_until(
                lambda n=tries: [e["task"] for e in events(tmp_path, "claimed")].count(culprit) > n
            )
            os.kill(children_of(job.pid)[0], signal.SIGSEGV)
        job.finish()
    rows = rows_of(tmp_path)
    assert [row["state"] for row in rows] == ["done", "done", "failed"]
    assert rows[2]["trial"] == culprit and "signal 11" in rows[2]["cause"]


def kill_at_random(locusfit, commands, chance, most):
    """Kills and restarts commands until one ends by itself. Returns the number of kills."""
    kills = 0
    with contextlib.ExitStack() as stack:
        jobs = [stack.enter_context(Background(locusfit, words)) for words in commands]
        while kills < most:
            time.sleep(chance.uniform(0.02, 0.2))
            index = chance.randrange(len(jobs))
            if jobs[index].poll() is not None:
                break
            kills += 1
            if chance.random() < 0.3 and (children := children_of(jobs[index].pid)):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(children[0], signal.SIGKILL)
            else:
                jobs[index].kill()
                jobs[index].wait()
                jobs[index] = stack.enter_context(Background(locusfit, commands[index]))
        for job in jobs:
            job.finish()
    return kills


def test_random_kills_change_no_result(locusfit, study, tmp_path):
    """Kills a trainer, a sweep's worker, or the process in which a worker runs its trials."""
    single = TINY | {"model.kernels": 4, "train.epochs": 100, "train.batch": 100}
    grid = single | {"model.kernels": "1,2,3,4", "train.epochs": 25, "sweep.folds": 3}

    def commands(folder, *more):
        train = arguments("train", study.windows, folder / "run", single, *more)
        return [train, *2 * [arguments("sweep", study.windows, folder / "sweep", grid, *more)]]

    calm = tmp_path / "calm"
    for words in commands(calm):
        locusfit(*words)
    chance, kills = random.Random(1), 0
    while kills < KILLS:
        folder = tmp_path / f"after {kills} kills"
        always_saving = commands(folder, "--train.checkpoint_seconds=0")
        kills += kill_at_random(locusfit, always_saving, chance, KILLS - kills)
        assert np.array_equal(*(stored(path / "run", "parameters") for path in [folder, calm]))
        assert outcome_of(folder / "sweep") == outcome_of(calm / "sweep")
        results = [entry["task"] for entry in events(folder / "sweep", "done")]
        assert len(results) == len(set(results)) == 4 + 3 + 1
        assert all("signal 9" in entry["cause"] for entry in events(folder / "sweep", "crashed"))
    assert any(events(sweep, "lost") for sweep in tmp_path.glob("after*/sweep"))


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).returncode != 0:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("command", ["train", "sweep"])
def test_a_full_disk_loses_nothing(locusfit, study, tmp_path, small_disk, command):
    settings = TINY | {"model.kernels": 4, "train.epochs": 200}
    words = arguments(command, study.windows, small_disk / "out", settings)
    with Background(locusfit, words) as job:
        wait_until(lambda: any(small_disk.rglob("metrics.tsv")))
        with open(small_disk / "filler", "wb", buffering=0) as filler:
            while job.poll() is None:
                with contextlib.suppress(OSError):
                    filler.write(bytes(1 << 22))
                time.sleep(0.002)
        assert "No space left" in job.finish(1)
    [checkpoint] = small_disk.rglob("checkpoint.h5")
    first_epoch = stored(checkpoint.parent, "epochs")[0]
    (small_disk / "filler").unlink()
    locusfit(*words)
    assert np.array_equal(stored(checkpoint.parent, "epochs")[0], first_epoch)
    assert not events(small_disk / "out", "crashed")
    calm = study.train(checkpoint.parent / "config.ini", study.windows, tmp_path / "calm", {})
    assert np.array_equal(stored(checkpoint.parent, "parameters"), stored(calm, "parameters"))
