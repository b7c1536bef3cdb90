"""Small sweeps, and what the tests read from their folders."""

import contextlib
import csv
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from study import options

TINY = {"model.architecture": "1layerCNN", "model.kernels": "2,4", "train.epochs": 2}
TINY |= {"train.patience": 999, "train.threads": 1, "sweep.finalists": 1}


def arguments(command, data, folder, settings, *more):
    if command == "train":
        settings = {key: value for key, value in settings.items() if "sweep." not in key}
    return [command, "-c", "tad-paper", "--data", data, "-o", folder, *options(settings), *more]


def rows_of(sweep):
    with open(sweep / "results.tsv") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def outcome_of(sweep):
    """All that must not depend on who did the work, or in how many pieces."""
    models = {path.parent.name: path.read_bytes() for path in sweep.glob("*/*/model.h5")}
    return [row | {"seconds": ""} for row in rows_of(sweep)], models


def events(sweep, kind):
    entries = (json.loads(path.read_text()) for path in sorted(sweep.glob("journal/[0-9]*")))
    return [entry for entry in entries if entry["event"] == kind]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(word) for path in lists for word in path.read_text().split()]


def is_alive(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


class Background(subprocess.Popen):
    """A command in a process group of its own, which ends with the `with` block."""

    def __init__(self, locusfit, words, ranks=1):
        super().__init__(
            locusfit.command(*words, ranks=ranks),
            env=locusfit.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def signal_all(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def finish(self, status=0):
        log = self.communicate(timeout=120)[1]
        assert self.returncode == status, log
        return log

    def __exit__(self, *details):
        if self.returncode is None:
            self.signal_all(signal.SIGKILL)
        super().__exit__(*details)
