"""Fixtures for tests that drive the built program."""

import os
import subprocess
from pathlib import Path

import pytest
from prepared import Desk
from program import Program
from study import Study


@pytest.fixture(scope="session")
def locusfit():
    """The program on the CPU, whatever the machine has."""
    path = Path(os.environ.get("LOCUSFIT", Path(__file__).parents[2] / "build/bin/locusfit"))
    return Program(path).with_environment(CUDA_VISIBLE_DEVICES="")


@pytest.fixture(scope="session")
def study(locusfit, tmp_path_factory):
    return Study(locusfit, tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="session")
def emulated(locusfit):
    """The program on two emulated GPUs (see tests/cuda/emulator)."""
    path = locusfit.path.parents[1] / "emulated/bin/locusfit"
    if not path.exists():
        pytest.skip("the emulated GPU needs a build with CUDA and NCCL")
    return Program(path).with_environment(EMULATED_GPUS=2, CUDA_VISIBLE_DEVICES="0,1")


@pytest.fixture(scope="session", params=["emulated", "real"])
def on_gpus(request, locusfit):
    """The program where it has at least two GPUs."""
    if request.param == "emulated":
        return request.getfixturevalue("emulated")
    listing = subprocess.run("nvidia-smi -L", shell=True, capture_output=True, text=True).stdout
    if listing.count("GPU ") < 2:
        pytest.skip("this machine does not have two GPUs")
    return Program(locusfit.path)


@pytest.fixture
def desk(locusfit, tmp_path):
    return Desk(locusfit, tmp_path)
