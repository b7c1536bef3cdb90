"""`explain`, `variants` and `select-tracks` against onnxruntime, `predict` and bcftools."""

import json
import shutil
import signal
import subprocess
import time
from xml.etree import ElementTree

import h5py
import numpy as np
import pyBigWig
import pytest
from study import SMALL_ZDNA, TILE, one_hot
from test_motifs import table

WINDOW = 400


def logit(p):
    p = np.asarray(p, np.float64)
    return np.log(p / (1 - p))


def arrays(folder):
    with h5py.File(folder / "attributions.h5") as file:
        return {name: file[name][:] for name in file}


def predicted(locusfit, run, sequences, tmp_path):
    (tmp_path / "x.fa").write_text("".join(f">{i}\n{x}\n" for i, x in enumerate(sequences)))
    rows = locusfit("predict", run, "--sequences", tmp_path / "x.fa").stdout.splitlines()[1:]
    return np.array([float(row.split("\t")[1]) for row in rows])


@pytest.fixture(scope="module")
def ensemble(locusfit, study):
    """Of two architectures, one of which averages both strands."""
    settings = {"model.architecture": "1layerCNN", "model.kernels": 8, "train.epochs": 2}
    settings["augment.reverse_complement"] = "true"
    other = study.train("tad-paper", study.windows, study.folder / "both strands", settings)
    locusfit("ensemble", study.window_run, other, "-o", study.folder / "pair")
    return study.folder / "pair"


def test_motifs_of_an_ensemble_come_from_every_member(locusfit, ensemble, tmp_path):
    summary = locusfit.json("motifs", ensemble, "-o", tmp_path)
    assert summary["kernels"] == 20
    assert {motif["motif"].split("_")[0] for motif in summary["motifs"]} == {"member1", "member2"}


def test_gradients_are_those_of_the_exported_model(locusfit, study, ensemble, tmp_path):
    letters = study.chromosomes["chr4"][1500:1900]
    (tmp_path / "x.fa").write_text(f">a<b\n{letters}\n")
    out = tmp_path / "out"
    locusfit("explain", ensemble, "--sequences", tmp_path / "x.fa", "--steps", 4, "-o", out)
    nudges = 0.01 * (np.eye(WINDOW)[:, None, :, None] * (np.eye(4) - 0.25)[None, :, None, :])
    nudges = nudges[::23].reshape(-1, WINDOW, 4).astype(np.float32)
    path = [0.25 + along * (one_hot(letters) - 0.25) for along in (0.125, 0.375, 0.625, 0.875)]
    model = study.onnx(ensemble)
    up, down = (
        np.mean([logit(model({"sequence": x + sign * nudges})) for x in path], 0)
        for sign in (1, -1)
    )
    ours = arrays(out)["hyp_scores"][0, ::23].ravel()
    assert np.linalg.norm(ours - (up - down).ravel() / 0.02) < 0.1 * np.linalg.norm(ours)
    (logo,) = (out / "logos").iterdir()
    assert ElementTree.parse(logo).find("{*}title").text.startswith("a<b")


def test_gradients_point_at_the_planted_motifs(locusfit, study, tmp_path):
    summary = locusfit.json("explain", study.window_run, "-o", tmp_path)
    assert summary["unexplained"] < 0.05
    found = arrays(tmp_path)
    windows = [x for _, label, x in study.records(study.windows, "test") if label == 1]
    np.testing.assert_array_equal(found["input_seqs"], np.stack([one_hot(x) for x in windows]))
    own = (found["hyp_scores"] * found["input_seqs"]).sum(2)
    masked = [x.replace("TATCGATA", "*" * 8).replace("GAGAGAGAGA", "*" * 10) for x in windows]
    planted = np.array([list(x) for x in masked]) == "*"
    assert own[planted].mean() > 3 * abs(own[~planted].mean())
    row = table(tmp_path / "windows.tsv")[3]
    with pyBigWig.open(str(tmp_path / "bases.bw")) as file:
        values = file.values(row["chromosome"], int(row["start"]), int(row["end"]))
    np.testing.assert_allclose(values, own[3], rtol=1e-6)


def test_mutagenesis_matches_predict_and_overlaps_are_averaged(locusfit, study, ensemble, tmp_path):
    (tmp_path / "x.bed").write_text("4\t1990\t2010\n4\t2000\t2020\n")
    out = tmp_path / "out"
    arguments = ["--regions", tmp_path / "x.bed", "--genome", study.genome, "--span", 40, "-o", out]
    locusfit("explain", ensemble, *arguments, "--method", "mutagenesis")
    found = arrays(out)
    letters = study.chromosomes["chr4"][1800:2200]
    mutants = [letters[:i] + base + letters[i + 1 :] for i in range(180, 220) for base in "ACGT"]
    logits = logit(predicted(locusfit, ensemble, [letters, *mutants], tmp_path))
    effects = found["mutation_effects"][0]
    np.testing.assert_allclose(effects[180:220].ravel(), logits[1:] - logits[0], atol=2e-4)
    assert np.abs(effects).max() > 1e-3 and not effects[:180].any()
    with pyBigWig.open(str(out / "bases.bw")) as file:
        mean = (found["base_scores"][0, 10:] + found["base_scores"][1, :-10]) / 2
        np.testing.assert_allclose(file.values("chr4", 1810, 2200), mean, atol=1e-7)


@pytest.mark.parametrize("method", ["gradients", "mutagenesis"])
def test_sites_are_attributed_to_the_planted_track(locusfit, study, tmp_path, method):
    arguments = ["--method", method, "--max-windows", 8, "--profile", "active", "-o", tmp_path]
    arguments += ["--span", 100] if method == "mutagenesis" else []
    first = locusfit.json("explain", study.tile_run, *arguments)["tracks"][0]
    assert first["track"] == "active" and first["mean"] > 1
    row = table(tmp_path / "windows.tsv")[0]
    place = slice(int(row["start"]), int(row["end"]))
    with pyBigWig.open(str(tmp_path / "track_1_active.bw")) as file:
        values = np.array(file.values("chr4", place.start, place.stop))
    assert values.any()
    assert not values[study.signal(study.tracks / "active.bedGraph.gz", "chr4")[place] == 0].any()


HEADER = "##fileformat=VCFv4.2\n##contig=<ID=4>\n##contig=<ID=Un>\n"
HEADER += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"


def vcf(sites):
    return HEADER + "".join(f"{c}\t{p}\t.\t{ref}\t{alt}\t.\t.\t.\n" for c, p, ref, alt in sites)


def other(letter, step=1):
    return "ACGT"[("ACGT".index(letter) + step) % 4]


@pytest.fixture(scope="module")
def sites(study):
    x = study.chromosomes["chr4"]
    return [
        ("4", 2001, x[2000], f"{other(x[2000])},{other(x[2000], 2)},{x[2000]}TATCGATA,*"),
        ("4", 1901, x[1900:1930], x[1900]),
        ("4", 2101, x[2100:2103], other(x[2100]) + other(x[2101])),
        ("4", len(x), x[-1], other(x[-1])),
        ("4", 3001, other(x[3000]), x[3000]),
        ("4", 3001, x[3000], "<DEL>"),
        ("Un", 5, "A", "C"),
    ]


def test_alleles_score_as_their_sequences_do(locusfit, study, ensemble, sites, tmp_path):
    (tmp_path / "x.vcf").write_text(vcf(sites))
    arguments = ["--vcf", tmp_path / "x.vcf", "--genome", study.genome, "-o", tmp_path / "x.tsv"]
    result = locusfit("variants", ensemble, *arguments, "--json")
    counts = {"scored": 6, "wrong_ref": 1, "unknown_chromosome": 1, "symbolic": 2}
    assert json.loads(result.stdout) == counts
    assert "the first is chr4:3001" in result.stderr
    rows = table(tmp_path / "x.tsv")
    x = study.chromosomes["chr4"] + "N" * WINDOW
    assert [(r["genome_ref"], r["delta"]) for r in rows if r["status"] == "wrong_ref"] == [
        (x[3000], "NA")
    ]

    windows, scores = [], []
    for row in (row for row in rows if row["status"] == "scored"):
        start, ref, alt = int(row["pos"]) - 1, row["ref"], row["alt"]
        changed = x[:start] + alt + x[start + len(ref) :]
        shared = next(i for i in range(99) if ref[::-1][i : i + 1] != alt[::-1][i : i + 1])
        first = start + (ref[0] == alt[0] and shared < min(len(ref), len(alt))) - WINDOW // 2
        windows += [x[first : first + WINDOW], changed[first : first + WINDOW]]
        scores += [float(row["ref_score"]), float(row["alt_score"])]
    np.testing.assert_allclose(scores, predicted(locusfit, ensemble, windows, tmp_path), rtol=2e-5)


def test_every_form_of_the_file_gives_the_same_table(locusfit, study, sites, tmp_path):
    def scores(name, *more, **options):
        arguments = ["--vcf", tmp_path / name, "--genome", study.genome, *more]
        return locusfit("variants", study.window_run, *arguments, **options)

    text = vcf(sites)
    (tmp_path / "x.vcf").write_text(text)
    (tmp_path / "saved.vcf").write_text(text + "\n", encoding="utf-8-sig", newline="\r\n")
    typed = "".join(
        f"{c} {p} . {r.lower()} {a if '<' in a else a.lower()}\n" for c, p, r, a in sites
    )
    (tmp_path / "typed.txt").write_text("CHROM POS ID REF ALT\n" + typed.strip())
    for name, kind in [("x.vcf.gz", "z"), ("x.bcf", "b"), ("plain.bcf", "u")]:
        subprocess.run(
            ["bcftools", "view", "-O", kind, "-o", name, "x.vcf"], cwd=tmp_path, check=True
        )
    expected = scores("x.vcf").stdout
    for name in ["saved.vcf", "typed.txt", "x.vcf.gz", "x.bcf", "plain.bcf"]:
        assert scores(name).stdout == expected
    assert scores("/dev/stdin", input=text).stdout == expected
    assert scores("x.vcf", ranks=2).stdout == expected

    scores("x.vcf", "-o", tmp_path / "out.vcf.gz")
    query = [
        "bcftools",
        "query",
        "-i",
        "LF_STATUS='.'",
        "-f",
        "%LF_DELTA\n",
        tmp_path / "out.vcf.gz",
    ]
    deltas = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()
    rows = [line.split("\t") for line in expected.splitlines() if "\tscored" in line]
    assert list(map(float, deltas)) == pytest.approx([float(row[7]) for row in rows], rel=1e-5)

    for name in ["x.bcf", "x.vcf.gz"]:
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-28])
        assert "cut short" in scores(name, status=1).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (vcf([("4", 9_000_000, "A", "C")]), "x.vcf:5: position 9000000 is past the end of chr4"),
        (vcf([("4", 1000 + i, "AAAA", "C") for i in range(20)]), "use the assembly"),
        (vcf([("Un", 5, "A", "C")]), "none of its chromosomes (Un) is in the genome (chr1,"),
        (vcf([("4", 1000, "-", "C")]), "x.vcf:5: REF '-' is not an allele"),
        (vcf([("4", 1000, "A", "C")]) + "4\t20", "x.vcf:6: '4 20' lacks columns"),
        (">chr4\nACGT\n", "holds no variants"),
    ],
)
def test_unsuitable_variants_are_refused(locusfit, study, tmp_path, text, message):
    (tmp_path / "x.vcf").write_text(text)
    arguments = ["--vcf", tmp_path / "x.vcf", "--genome", study.genome, "-o", tmp_path / "x.tsv"]
    assert message in locusfit.refusal("variants", study.window_run, *arguments)
    assert not (tmp_path / "x.tsv").exists()


@pytest.mark.parametrize(("removed", "added"), [(1, 1), (30, 0), (0, 25), (4, 9)])
def test_tracks_move_with_an_indel(locusfit, study, tmp_path, removed, added):
    settings = SMALL_ZDNA | {"train.epochs": 1}  # Barely trained, it notices everything.
    run = study.train("zdna", study.tiles, tmp_path / "run", settings)
    x = study.chromosomes["chr4"]
    active = study.signal(study.tracks / "active.bedGraph.gz", "chr4")
    start = np.flatnonzero(np.diff(active))[4] - 2  # Just before the edge of a peak.
    while "T" in x[start - 1] + x[start] + x[start + removed - 1]:
        start -= 1
    ref, alt = x[start - 1 : start + removed], x[start - 1] + "T" * added
    (tmp_path / "x.vcf").write_text(vcf([("4", start, ref, alt)]))
    arguments = ["--vcf", tmp_path / "x.vcf", "--genome", study.genome, "--tracks", study.tracks]
    locusfit("variants", run, *arguments, "-o", tmp_path / "x.tsv")

    half = TILE // 2
    before = study.dense_inputs("chr4", [start - half])
    after = study.dense_inputs("chr4", [start + removed - added - half])
    for name, values in after.items():
        values[0, half : half + added] = values[0, half + added]
        values[0, : half + min(removed, added)] = before[name][0, : half + min(removed, added)]
    after["sequence"][0, half : half + added] = one_hot("T")
    model = study.onnx(run)
    old = logit(model(before)[0, half - 10 : half + removed + 10]).mean()
    new = logit(model(after)[0, half - 10 : half + added + 10]).mean()
    (row,) = table(tmp_path / "x.tsv")
    assert logit(float(row["ref_score"])) == pytest.approx(old, abs=5e-4)
    assert float(row["logit_delta"]) == pytest.approx(new - old, abs=5e-4)


def test_each_label_has_its_own_scores(locusfit, study, sites, tmp_path):
    labels = ["--labels", study.sites, study.inputs / "boundaries.bed"]
    data = study.prepare_tiles("sites and boundaries", "--genome", study.genome, *labels)
    settings = {"model.kernels": 8, "model.lstm_units": 4, "train.epochs": 1}
    run = study.train("zdna-window", data, tmp_path / "run", settings)
    assert "give --label one of sites, boundaries" in locusfit.refusal("motifs", run, status=2)

    x = study.chromosomes["chr4"]
    windows = [x[start : start + TILE] for start in (1749, 1750, 1751)]
    (tmp_path / "x.fa").write_text("".join(f">{i}\n{w}\n" for i, w in enumerate(windows)))
    locusfit("predict", run, "--sequences", tmp_path / "x.fa", "-o", tmp_path / "x.tsv")
    expected = logit([row["boundaries"] for row in table(tmp_path / "x.tsv")])
    locusfit("explain", run, "--sequences", tmp_path / "x.fa", "--label", "boundaries")
    np.testing.assert_allclose(arrays(run / "explained")["logits"], expected, atol=1e-5)

    (tmp_path / "x.vcf").write_text(vcf(sites[:1]))
    arguments = ["--vcf", tmp_path / "x.vcf", "--genome", study.genome, "--shifts", 3]
    locusfit("variants", run, *arguments, "-o", tmp_path / "x.tsv")
    score = table(tmp_path / "x.tsv")[0]["boundaries.ref_score"]
    assert logit(score) == pytest.approx(expected.mean(), abs=2e-5)


def test_selection_resumes_and_finds_the_planted_tracks(locusfit, study, tmp_path):
    out = tmp_path / "selection"
    arguments = ["select-tracks", study.tile_run, "-o", out, "--tolerance", 0.05]
    with subprocess.Popen(locusfit.command(*arguments), env=locusfit.environment) as job:
        while job.poll() is None and not (out / "tracks-2/model.h5").exists():
            time.sleep(0.01)
        job.send_signal(signal.SIGTERM)
    assert job.returncode == 75 and not (out / "selected.txt").exists()
    summary = locusfit.json(*arguments)
    assert [point["tracks"] for point in summary["curve"]] == [4, 2, 1]
    assert sorted(summary["selected"]) == ["active", "repressed"]
    run = out / summary["selected_run"]
    measured = locusfit.json("evaluate", run, "--split", "valid")
    assert summary["curve"][1]["value"] == measured["average_precision"]

    listed = shutil.copy(out / "selected.txt", tmp_path)
    inputs = ["--genome", study.genome, "--labels", study.sites, "--tracks", study.tracks, listed]
    assert (
        len(
            json.loads((study.prepare_tiles("two", *inputs) / "manifest.json").read_text())[
                "schema"
            ]["tracks"]
        )
        == 2
    )
    settings = SMALL_ZDNA | {"train.epochs": 1, "model.tracks": listed}
    small = study.train("zdna", study.tiles, tmp_path / "small", settings)
    ranking = locusfit.json("select-tracks", small, "--counts", 2, ranks=2)["ranking"]
    assert sorted(entry["track"] for entry in ranking) == ["active", "repressed"]

    again = locusfit(*arguments[:-1], 1, "--json")
    assert "training" not in again.stderr and json.loads(again.stdout)["selected"] == ["active"]
    assert "differs in its counts" in locusfit.refusal(*arguments, "--counts", 3)
    assert "holds something else" in locusfit.refusal(*arguments[:2], "-o", tmp_path)
