"""Fixtures for tests that drive the built program."""

import os
from pathlib import Path

import pytest
from program import Program
from study import Study


@pytest.fixture(scope="session")
def locusfit():
    default = Path(__file__).parents[2] / "build/bin/locusfit"
    return Program(Path(os.environ.get("LOCUSFIT", default)))


@pytest.fixture(scope="session")
def study(locusfit, tmp_path_factory):
    return Study(locusfit, tmp_path_factory.mktemp("study"))
