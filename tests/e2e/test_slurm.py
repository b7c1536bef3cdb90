"""The installed scripts, on a real Slurm of two nodes, from a folder with spaces in its path."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from study import stored
from sweeps import TINY, arguments, events, outcome_of, wait_until

WITH_SLURM = Path(__file__).parents[1] / "support/with-slurm"
LONG = TINY | {"model.kernels": 4, "train.epochs": 400, "train.batch": 100}
SMALL_JOB = ["--account=lab", "--partition=main", "--cpus-per-task=1", "--mem=1G"]


class Cluster:
    """Runs commands in the namespaces of a with-slurm."""

    def __init__(self, pid, environment, scripts, folder):
        self.enter = ["nsenter", f"--target={pid}", "--net", "--uts", "--mount", "-W", folder]
        self.environment = environment
        self.scripts = scripts
        self.folder = folder

    def __call__(self, *words, check=True):
        command = [*self.enter, *map(str, words)]
        result = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=120
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def submit(self, script, words, *options):
        path = self.scripts / "slurm" / f"{script}.sbatch"
        return self("sbatch", "--parsable", *SMALL_JOB, *options, path, *words[1:]).stdout.strip()

    def states(self, job):
        listing = self("squeue", "--noheader", "--array", "--states=all", "--format=%T", "-j", job)
        return set(listing.stdout.split())

    def log(self, job):
        return "".join(path.read_text() for path in self.folder.glob(f"locusfit-*-{job}[._]*"))

    def wait_for_end(self, job, state="COMPLETED"):
        wait_until(lambda: self.states(job) <= {"COMPLETED", "FAILED", "CANCELLED"})
        assert self.states(job) == {state}, self.log(job)

    def restart_at_once(self, job):
        wait_until(lambda: self.states(job) == {"PENDING"})
        # A node refuses a job that starts again within the second in which it was requeued.
        self("scontrol", "update", f"JobId={job}", "StartTime=now+3")


@pytest.fixture(scope="module")
def scripts(locusfit, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("install") / "my tools"
    subprocess.run(["cmake", "--install", locusfit.path.parents[1], "--prefix", prefix], check=True)
    return prefix / "share/locusfit"


@pytest.fixture(scope="module")
def cluster(locusfit, scripts, tmp_path_factory):
    if os.geteuid() != 0 or not shutil.which("sbatch"):
        pytest.skip("a throwaway Slurm needs root and `launch/setup --slurm`")
    folder = tmp_path_factory.mktemp("jobs") / "my jobs"
    folder.mkdir()
    tell = (
        "import json, os; print(json.dumps([os.getpid(), dict(os.environ)]), flush=True); input()"
    )
    environment = {name: text for name, text in locusfit.environment.items() if name != "LOCUSFIT"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([WITH_SLURM, "python3", "-c", tell], env=environment, **pipes) as slurm:
        yield Cluster(*json.loads(slurm.stdout.readline()), scripts, folder)
        slurm.communicate("\n")


def test_a_two_node_job_is_signalled_requeued_and_ends_as_if_unbroken(locusfit, study, cluster):
    run = cluster.folder / "a run"
    words = arguments("train", study.windows, run.name, LONG)
    job = cluster.submit("train-gpu", words, "--ntasks-per-node=1")
    wait_until(lambda: (run / "metrics.tsv").exists())
    cluster("scancel", "--signal=USR1", job)  # As --signal does before the time limit.
    cluster.restart_at_once(job)
    cluster.wait_for_end(job)
    log = cluster.log(job)
    assert log.count("requeueing") == log.count("resuming after") == 1
    assert (
        "2 rank(s)" in log and "NodeList=n[1-2]" in cluster("scontrol", "show", "job", job).stdout
    )
    locusfit(*arguments("train", study.windows, cluster.folder / "unbroken", LONG), ranks=2)
    assert np.array_equal(stored(run, "parameters"), stored(run.parent / "unbroken", "parameters"))


def test_a_cancelled_job_saves_and_is_not_requeued(study, cluster):
    run = cluster.folder / "cancelled"
    settings = LONG | {"train.epochs": 10**6, "train.patience": 10**6}
    job = cluster.submit("train", arguments("train", study.windows, run, settings))
    wait_until(lambda: (run / "metrics.tsv").exists())
    cluster("scancel", job)
    cluster.wait_for_end(job, "CANCELLED")
    assert "stopped in epoch" in cluster.log(job) and "requeueing" not in cluster.log(job)


def test_prepare_and_an_array_sweep_with_a_requeued_task(locusfit, study, cluster):
    data, sweep = cluster.folder / "the data", cluster.folder / "a sweep"
    inputs = ["--genome", study.genome, "--domains", study.inputs / "domains.bed", "--window", 400]
    cluster.wait_for_end(cluster.submit("prepare", ["prepare", "-o", data, *inputs]))

    settings = LONG | {"model.kernels": "1,2,3,4", "train.epochs": 200}
    job = cluster.submit("sweep", arguments("sweep", data, sweep, settings), "--array=1-2")
    wait_until(lambda: len({entry["worker"] for entry in events(sweep, "claimed")}) == 2)
    cluster("scancel", "--signal=USR1", f"{job}_2")
    cluster.restart_at_once(f"{job}_2")
    cluster.wait_for_end(job)
    assert cluster.log(job).count("requeueing") == 1
    locusfit(*arguments("sweep", data, cluster.folder / "calm", settings))
    assert outcome_of(sweep) == outcome_of(cluster.folder / "calm")
    cluster.wait_for_end(
        cluster.submit("sweep-gpu", arguments("sweep", data, sweep, settings), "--array=1")
    )


def test_an_srun_without_mpi_is_refused_with_the_fix(locusfit, study, cluster):
    words = locusfit.command(*arguments("train", study.windows, cluster.folder / "refused", LONG))
    result = cluster("srun", "--nodes=2", "--mem=1G", *words, check=False)
    assert result.returncode == 1 and "srun --mpi=pmix" in result.stderr
    assert not (cluster.folder / "refused").exists()


def test_a_command_typed_into_an_srun_shell_runs_alone(locusfit, study, cluster):
    def train(run):
        settings = LONG | {"train.epochs": 1}
        return shlex.join(locusfit.command(*arguments("train", study.windows, run, settings)))

    typed = f"{train('typed')}; srun --overlap --mpi=pmix -n 2 {train('launched')}; true"
    shell = [
        "srun",
        "--ntasks=2",
        "--mem=1G",
        "--pty",
        "bash",
        "-c",
        f"[[ -t 0 ]] || exit 0; {typed}",
    ]
    screen = cluster("script", "--quiet", "--command", shlex.join(shell), os.devnull).stdout
    assert re.findall(r"(\d) rank\(s\)", screen) == ["1", "2"], screen


def test_a_job_takes_nothing_from_the_one_that_it_was_submitted_in(study, cluster):
    inherited = ["SLURM_MEM_PER_CPU=100", "SLURM_CPU_BIND=quiet,mask_cpu:0xF000"]
    inherited += ["SLURM_CPU_BIND_LIST=0xF000", "LOCUSFIT_MPI=absent"]  # One task needs no MPI.
    script = cluster.scripts / "slurm/train.sbatch"
    words = arguments("train", study.windows, "nested", LONG | {"train.epochs": 1})[1:]
    job = cluster("env", *inherited, "sbatch", "--parsable", *SMALL_JOB, "-N1", script, *words)
    cluster.wait_for_end(job.stdout.strip())


def test_many_nodes_starts_ranks_on_every_node_of_a_job(study, cluster):
    words = arguments("train", study.windows, "by mpirun", LONG | {"train.epochs": 1})
    launcher = cluster.scripts / "launch/many-nodes"
    assert "2 rank(s)" in cluster("salloc", "--nodes=2", "--mem=1G", launcher, *words).stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_one_node_shares_out_all_cores(locusfit, study, scripts, tmp_path, ranks):
    settings = LONG | {"train.epochs": 1, "train.threads": 0}
    words = [scripts / "launch/one-node", "-n", ranks]
    words += arguments("train", study.windows, "a run", settings)
    log = subprocess.check_output(
        list(map(str, words)), env=locusfit.environment, cwd=tmp_path, stderr=subprocess.STDOUT
    )
    threads = max(len(os.sched_getaffinity(0)) // ranks, 1)
    assert f"{ranks} rank(s) of {threads} thread(s)" in log.decode()
    assert (scripts / "configs/tad-grid.ini").exists()
