"""doctor, on this machine and on emulated GPUs."""

import shutil

from program import Program


def results(report):
    return {name: check["result"] for name, check in report["checks"].items()}


def test_reports_the_machine_and_passes_on_the_cpu(locusfit):
    report = locusfit.json("doctor", ranks=2)
    assert report["ok"]
    assert "MPI" in report["found"]["mpi"]
    assert report["found"]["ranks"] == "2"
    assert "portable" in report["found"]["vector_units"]
    assert report["found"]["gpus"].startswith("none usable: ")
    assert results(report)["cpu: sum by MPI"] == "ok"
    for name, result in results(report).items():
        assert result == ("ok" if name.startswith("cpu") else "skipped")


def test_a_program_without_its_modules_says_what_is_missing(locusfit, tmp_path):
    (tmp_path / "bin").mkdir()
    alone = Program(shutil.copy(locusfit.path, tmp_path / "bin"))
    result = alone("doctor", status=1)
    assert "built without CUDA" in result.stdout
    assert "failed: cannot load the torch module" in result.stdout
    assert "3 check(s) failed" in result.stderr


def test_checks_every_engine_and_nccl_on_gpus(on_gpus):
    report = on_gpus.json("doctor", ranks=2)
    assert set(results(report).values()) == {"ok"}
    assert {"cuda: fused engine, bf16", "cuda: sum by NCCL"} < set(results(report))
    assert report["found"]["nccl"].startswith("2.")


def test_more_ranks_than_gpus_fail(emulated):
    report = emulated.with_environment(EMULATED_GPUS=1).json("doctor", ranks=2, status=1)
    assert not report["ok"]
    assert report["found"]["gpus"].startswith("1 x Emulated GPU")
    assert "would share a GPU" in report["checks"]["cuda: a GPU for each rank"]["reason"]
