"""The product as it is installed or unpacked, away from the checkout and the build folder."""

import random
import subprocess
import tarfile
from pathlib import Path

import pytest
from program import Program


def run(*words, **options):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_of(prefix):
    return {path.relative_to(prefix) for path in prefix.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def build(locusfit):
    return locusfit.path.parents[1]


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """Installed, and then moved."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "my tools")


@pytest.fixture(scope="module")
def score(prefix, tmp_path_factory):
    """The shipped example, built as a project of its own."""
    folder = tmp_path_factory.mktemp("score")
    source = prefix / "share/locusfit/examples/score"
    run("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    return Program(folder / "score")


def test_nothing_installed_leads_back_to_the_checkout(prefix, build):
    checkout = Path(__file__).resolve().parents[2]
    for path in files_of(prefix):
        content = (prefix / path).read_bytes()
        if content.startswith(b"\x7fELF"):
            content = run("readelf", "--dynamic", prefix / path).encode()
        assert bytes(checkout) + b"/" not in content and bytes(build) + b"/" not in content, path


def test_the_package_has_the_same_files_and_its_modules_load(locusfit, prefix, build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("locusfit-*.tar.gz")
    with tarfile.open(archive) as package:
        (top,) = {Path(name).parts[0] for name in package.getnames()}
    run("tar", "-xf", archive, cwd=tmp_path)
    assert files_of(tmp_path / top) == files_of(prefix)
    unpacked = Program(tmp_path / top / "bin/locusfit").with_environment(CUDA_VISIBLE_DEVICES="")
    assert unpacked.json("doctor", cwd="/")["checks"]["cpu: fused engine, fp32"]["result"] == "ok"


def test_a_program_outside_the_tree_scores_as_predict_does(locusfit, study, score, tmp_path):
    generator = random.Random(1)
    sequences = ["".join(generator.choices("ACGTacgtNR", k=400)) for _ in range(700)]
    (tmp_path / "x.fa").write_text("".join(f">x\n{letters}\n" for letters in sequences))
    words = ["--sequences", tmp_path / "x.fa", "--precision", "fp32"]
    rows = locusfit("predict", study.window_run, *words).stdout.splitlines()[1:]
    got = score(study.window_run, input="\n".join(sequences)).stdout.split()
    want = [float(row.split("\t")[1]) for row in rows]
    assert len(set(want)) > 600
    assert list(map(float, got)) == pytest.approx(want, abs=1e-5)


def test_the_library_reports_faults_as_exceptions(study, score, tmp_path):
    assert "sequence 1 has 4 bases" in score.refusal(study.window_run, input="A" * 400 + "\nACGT")
    assert "sequence 0 holds" in score.refusal(study.window_run, input="A" * 399 + "*")
    assert "reads tracks" in score.refusal(study.tile_run, input="")
    assert str(tmp_path) in score.refusal(tmp_path, input="")


def test_the_library_shows_only_its_interface(prefix):
    library = prefix / "lib/liblocusfit.so"
    symbols = run("nm", "--dynamic", "--demangle", "--defined-only", library).splitlines()
    assert symbols and all("locusfit::v1::Predictor" in symbol for symbol in symbols)
