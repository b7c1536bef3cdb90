"""predict, against the exported model and pyBigWig."""

import shutil

import numpy as np
import pyBigWig
import pytest
from study import SMALL_TAD, SMALL_ZDNA, TILE, one_hot


@pytest.fixture
def scan(locusfit, study, tmp_path):
    def run(model, name, *arguments, regions="chr4\t0\t30000\n", **keywords):
        if regions:
            (tmp_path / "regions.bed").write_text(regions)
            arguments += ("--regions", tmp_path / "regions.bed")
        arguments += ("--genome", study.genome, "-o", tmp_path / name)
        locusfit("predict", model, *arguments, **keywords)
        return tmp_path / name

    return run


def values_of(path, chromosome, end):
    with pyBigWig.open(str(path)) as file:
        return np.array(file.values(chromosome, 0, end))


def test_sequences_keep_their_order_over_ranks(locusfit, study, tmp_path):
    records = study.records(study.windows, "train") * 5
    fasta = tmp_path / "some windows.fa"
    fasta.write_text("".join(f">{name} note\r\n{bases.lower()}\r\n" for name, _, bases in records))
    arguments = ["predict", study.window_run, "--sequences", fasta]
    locusfit(*arguments, "-o", tmp_path / "scores.tsv", ranks=2)
    table = (tmp_path / "scores.tsv").read_text()
    assert table == locusfit(*arguments).stdout
    assert table.startswith("name\tscore\n")
    assert [row.split("\t")[0] for row in table.splitlines()[1:]] == [r[0] for r in records]


@pytest.mark.parametrize(("length", "fix"), [(399, "pad"), (401, "crop")])
def test_a_sequence_of_another_length_is_refused(locusfit, study, tmp_path, length, fix):
    (tmp_path / "x.fa").write_text(f">fine\n{'A' * 400}\n>odd\n{'C' * length}\n")
    arguments = ["--sequences", tmp_path / "x.fa", "-o", tmp_path / "scores.tsv"]
    message = locusfit.refusal("predict", study.window_run, *arguments)
    assert "x.fa:3:" in message and fix in message
    assert [path.name for path in tmp_path.iterdir()] == ["x.fa"]


def test_a_sliding_window_scores_its_centre(study, scan):
    scores = values_of(scan(study.window_run, "scores.bw", "--step", 50), "chr4", 30100)
    letters = study.chromosomes["chr4"]
    cells = np.arange(500, 30000, 50)
    windows = np.stack([one_hot(letters[cell - 175 : cell + 225]) for cell in cells])
    expected = study.onnx(study.window_run)({"sequence": windows})[:, 0]
    np.testing.assert_allclose(scores[500:30000], np.repeat(expected, 50), atol=1e-5)
    assert np.isnan(scores[:300]).all() and np.isnan(scores[30000:]).all()  # A gap; no region.


@pytest.mark.parametrize(
    ("architecture", "step"), [("3layerCNN_LSTM", 8), ("4layerCNN_Dense", 20), ("8layerCNN", 7)]
)
def test_sharing_convolutions_changes_no_score(study, scan, tmp_path, architecture, step):
    """The torch engine scores each window apart."""
    settings = SMALL_TAD | {"model.architecture": architecture, "model.init": "he"}
    settings |= {"train.epochs": 1, "augment.reverse_complement": "true"}
    run = study.train("tad-paper", study.tiles, tmp_path / "run", settings)
    arguments = ["--tracks", study.tracks, "--step", step, "--engine"]
    regions = "chr1\t0\t2000\nchr1\t2100\t2130\nchr1\t9003\t12000\n"
    shared, apart = (
        values_of(scan(run, f"{engine}.bw", *arguments, engine, regions=regions), "chr1", 12000)
        for engine in ("fused", "torch")
    )
    assert np.nanmax(apart) > 1.01 * np.nanmin(apart)
    np.testing.assert_allclose(shared, apart, rtol=1e-4)


def test_per_base_scores_have_no_seams(study, scan):
    """Each base scores as it does in the middle of a window, wherever the scan's windows end."""
    scores = values_of(scan(study.tile_run, "scores.bw", "--tracks", study.tracks), "chr4", 30000)
    starts = np.arange(400, 29000, 100)
    middles = study.onnx(study.tile_run)(study.dense_inputs("chr4", starts))[:, 200:300]
    np.testing.assert_allclose(scores[600:29200], middles.ravel(), atol=1e-5, rtol=1e-3)


def test_a_per_base_model_also_scores_tiles(study, scan):
    path = scan(study.tile_run, "tiles.bw", "--tracks", study.tracks, "--per-tile")
    expected = study.onnx(study.tile_run, "tile_score")(
        study.dense_inputs("chr4", range(0, 30000, TILE))
    )
    np.testing.assert_allclose(values_of(path, "chr4", 30000), np.repeat(expected, TILE), atol=1e-5)


def test_formats_regions_and_ranks_agree(locusfit, study, scan):
    tracks = ["--tracks", study.tracks]
    whole = scan(study.tile_run, "whole.bw", *tracks, regions=None, ranks=2)
    with pyBigWig.open(str(whole)) as file:
        assert file.chroms() == {name: len(bases) for name, bases in study.chromosomes.items()}
    scores = values_of(whole, "chr4", 200_150)
    assert not np.isnan(scores[TILE:]).any()

    regions = "chr4\t90017\t200150\n4\t777\t20003\nchr4\t20005\t20011\n"
    inside = np.zeros(len(scores), bool)
    inside[90017:] = inside[777:20003] = inside[20005:20011] = True
    graph = study.signal(scan(study.tile_run, "a.bedGraph", *tracks, regions=regions), "chr4")
    np.testing.assert_allclose(graph, np.where(inside, scores, 0), rtol=1e-5)

    calls = study.signal(scan(study.tile_run, "a.bed", *tracks, regions=regions), "chr4")
    threshold = locusfit.json("evaluate", study.tile_run)["per_base"]["labels"]["sites"][
        "threshold"
    ]
    assert calls.any() and np.array_equal(calls == 1, inside & (scores >= np.float32(threshold)))


def test_both_strands_score_a_sequence_as_its_reverse_complement(locusfit, study, tmp_path):
    letters = study.chromosomes["chr1"][1000:1400].upper()
    other = letters[::-1].translate(str.maketrans("ACGT", "TGCA"))
    (tmp_path / "x.fa").write_text(f">one\n{letters}\n>other\n{other}\n")
    for strands, distinct in [("forward", 2), ("both", 1)]:
        arguments = ["--sequences", tmp_path / "x.fa", "--strands", strands]
        rows = locusfit("predict", study.window_run, *arguments).stdout.splitlines()[1:]
        assert len({row.split("\t")[1] for row in rows}) == distinct


def test_tracks_are_matched_by_name(locusfit, study, scan, tmp_path):
    tracks = shutil.copytree(study.tracks, tmp_path / "tracks")
    (tracks / "aaa.bed").write_text("chr4\t0\t9000\n")
    usual = scan(study.tile_run, "usual.bedGraph", "--tracks", study.tracks)
    files = sorted(tracks.iterdir(), reverse=True)
    assert (
        scan(study.tile_run, "more.bedGraph", "--tracks", *files).read_text() == usual.read_text()
    )

    (tracks / "repressed.bedGraph.gz").unlink()
    arguments = ["--genome", study.genome, "--tracks", tracks, "-o", tmp_path / "scores.bw"]
    assert "repressed" in locusfit.refusal("predict", study.tile_run, *arguments)
    assert not (tmp_path / "scores.bw").exists()


def test_several_labels_from_tracks_alone(locusfit, study, tmp_path):
    inputs = ["--chrom-sizes", study.inputs / "chrom.sizes", "--tracks", study.tracks]
    labels = ["--labels", study.sites, study.inputs / "boundaries.bed"]
    data = study.prepare_tiles("two labels", *inputs, *labels)
    run = study.train("zdna", data, tmp_path / "run", SMALL_ZDNA | {"train.epochs": 2})
    result = locusfit.json("evaluate", run)["per_base"]
    assert result["auc"] == pytest.approx(np.mean([x["auc"] for x in result["labels"].values()]))

    locusfit("predict", run, *inputs, "-o", tmp_path / "scores.bw")
    expected = study.onnx(run)(study.dense_inputs("chr2", [4000]))[0, 200:300]
    for index, label in enumerate(result["labels"]):
        scores = values_of(tmp_path / f"scores.{label}.bw", "chr2", 4300)
        np.testing.assert_allclose(scores[4200:], expected[:, index], atol=1e-5)
