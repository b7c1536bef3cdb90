"""Fixtures for tests that drive the built program."""

import os
from pathlib import Path

import pytest
from program import Program


@pytest.fixture(scope="session")
def locusfit():
    default = Path(__file__).parents[2] / "build/bin/locusfit"
    return Program(Path(os.environ.get("LOCUSFIT", default)))
