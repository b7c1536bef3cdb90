"""What all commands share: help, the reference page, suggestions and completion."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_reference_page_is_current(locusfit):
    page = (ROOT / "docs/reference.md").read_text()
    assert page == locusfit("--reference").stdout, "run `make reference`"


def test_the_reference_has_every_option_of_every_help_page(locusfit):
    page = locusfit("--reference").stdout
    keys = page.partition("\n## Config keys\n")[2]
    commands = re.findall(r"^  (\S+)  ", locusfit("--help").stdout, re.MULTILINE)
    assert {"prepare", "train", "select-tracks"} < set(commands)
    for command in commands:
        section = page.partition(f"\n## {command}\n")[2].partition("\n## ")[0]
        text = locusfit("help", command).stdout
        assert f"locusfit {command}" in text.partition("\nExample:\n")[2]
        for option in re.findall(r"^  (?:-\w \[ )?--([\w.-]+)", text, re.MULTILINE):
            assert option == "help" or f"--{option}`" in section or f"`{option}`" in keys


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("trian", "train"),
        ("eval", "evaluate"),
        ("select_tracks", "select-tracks"),
        ("--verison", "--version"),
        ("prepare --genom g.fa", "--genome"),
        ("prepare --test_chroms=chr1", "--test-chroms"),
        ("status sweep -json", "--json"),
        ("train --train.epoch=3", "--train.epochs"),
        ("train --epochs 3", "--train.epochs"),
        ("train --model.learning-rate=1", "--train.learning_rate"),
        ("sweep --sweep.halvng=true", "--sweep.halving"),
    ],
)
def test_a_misspelt_word_suggests_the_right_one(locusfit, words, meant):
    assert f"did you mean '{meant}'?" in locusfit.refusal(*words.split(), status=2)


@pytest.mark.parametrize("command", ["bench", "sweep --dry-run"])
def test_a_misspelt_key_in_a_file_suggests_the_right_one(locusfit, tmp_path, command):
    (tmp_path / "my.ini").write_text("[train]\nlerning_rate = 0.01\n")
    message = locusfit.refusal(*command.split(), "-c", tmp_path / "my.ini")
    assert "my.ini:2: " in message and "did you mean 'train.learning_rate'?" in message


@pytest.mark.parametrize("words", ["frobnicate", "train --colour"])
def test_a_word_like_no_other_points_at_the_help(locusfit, words):
    message = locusfit.refusal(*words.split(), status=2)
    assert "--help`" in message and "did you mean" not in message


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pre", "prepare predict"),
        ("help sw", "sweep"),
        ("status x --", "--help --json --tsv"),
        ("train --train.pr", "--train.precision"),
        (
            "train --train.precision=",
            " ".join(f"--train.precision={p}" for p in ["auto", "fp32", "bf16"]),
        ),
        ("sweep --train.engine=fused,t", "--train.engine=fused,torch"),
        ("train -c tad-p", "tad-paper"),
        ("predict run --device c", "cpu cuda"),
        ("train --data ", ""),
        ("nonsense --", ""),
    ],
)
def test_completion(locusfit, line, expected):
    assert locusfit("--complete", f"locusfit {line}").stdout.split() == expected.split()


SHELLS = {
    "bash": (["--norc"], "source completion/locusfit.bash"),
    "zsh": (["-f"], "fpath=(completion $fpath); autoload compinit; compinit -uD"),
    "fish": (["--no-config"], "source completion/locusfit.fish"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_completes_a_command_an_option_a_value_and_a_path(locusfit, shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    flags, load = SHELLS[shell]
    typed = "locusfit swe\t--dry\t--train.precision=b\t-c configs/tad-pa\t--json"
    path = f"{locusfit.path.parent}:{os.environ['PATH']}"
    environment = locusfit.environment | {"PATH": path, "TERM": "xterm", "HOME": str(tmp_path)}
    screen = subprocess.run(
        ["script", "--quiet", "--command", " ".join([shell, *flags]), os.devnull],
        input=f"{load}\n{typed}\nexit\n",
        env=environment,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    assert '"train.precision": "bf16"' in screen, screen
