"""`report`: what the page says, read back with an HTML parser."""

import configparser
import json
import shlex
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from study import SMALL_TAD, SMALL_ZDNA
from sweeps import TINY, arguments, rows_of

SVG = "{http://www.w3.org/2000/svg}"
VOID = {"meta", "br"}


class Page(HTMLParser):
    """Parses a page into a tree, and fails if a tag is left open."""

    def __init__(self, text):
        super().__init__()
        self.builder = ElementTree.TreeBuilder()
        self.feed(text)
        self.root = self.builder.close()

    def handle_starttag(self, tag, attributes):
        self.builder.start(tag, dict(attributes))
        if tag in VOID:
            self.builder.end(tag)

    def handle_endtag(self, tag):
        assert self.builder.end(tag).tag == tag

    def handle_data(self, text):
        self.builder.data(text)

    def section(self, name):
        return next(s for s in self.root.iter("section") if s.get("id").startswith(name))

    def tables(self, section):
        """Each table of a section as a list of {heading: text}."""
        tables = []
        for table in self.section(section).iter("table"):
            headings, *rows = ([text_of(cell) for cell in row] for row in table.iter("tr"))
            tables.append([dict(zip(headings, row, strict=True)) for row in rows])
        return tables


def text_of(element):
    return "".join(element.itertext())


def report(locusfit, subject, path, *options):
    """Writes a report, and checks that it and its figures stand alone."""
    written = locusfit.json("report", subject, "-o", path, *options)
    page = Page(path.read_text())
    for element in page.root.iter():
        assert "src" not in element.attrib and element.get("href", "#").startswith("#")
        assert not any("nan" in value for value in element.attrib.values())
    assert len(list(page.root.iter("script"))) == 1
    assert len(written["figures"]) >= len(list(page.root.iter("figure"))) > 2
    for figure in written["figures"]:
        assert ElementTree.parse(figure).getroot().tag == SVG + "svg"
    assert [text_of(heading) for heading in page.root.iter("h2")] == written["sections"]
    return page


def shown(figures, name):
    low, high = figures["intervals"][name]
    return f"{figures[name]:.3f}{low:.3f} to {high:.3f}"


@pytest.fixture(scope="module")
def run(study, locusfit, tmp_path_factory):
    run = shutil.copytree(study.window_run, tmp_path_factory.mktemp("report") / "run")
    locusfit("baseline", "--against", run, "--models", "logistic-all,tree", "--k", 6)
    locusfit("motifs", run, "-o", run.parent / "found", "--min-sites", 1)
    locusfit("motifs", run, "--database", run.parent / "found/motifs.meme", "--min-sites", 1)
    return run


def test_a_runs_page_has_the_figures_of_the_other_commands(run, locusfit, tmp_path):
    page = report(locusfit, run, tmp_path / "report.html")
    evaluated = locusfit.json("evaluate", run)
    [[row]] = page.tables("performance")
    assert (row["AUC"], row["F1"]) == (shown(evaluated, "auc"), shown(evaluated, "f1"))

    baselines = json.loads((run / "baselines/summary.json").read_text())["models"]
    [rows] = page.tables("baselines")
    assert [row["Model"] for row in rows] == list(baselines)
    for row in rows[1:]:
        assert row["The network's lead"].startswith(
            f"{baselines[row['Model']]['lead']['auc']:+.3f}"
        )

    motifs = json.loads((run / "motifs/summary.json").read_text())["motifs"]
    first = page.tables("motifs")[0][0]
    assert first["Motif"].startswith(motifs[0]["motif"])
    assert motifs[0]["matches"][0]["target_id"] in first["Matches"]
    assert page.tables("training")[0][0]["Epochs"] == "6"
    assert page.tables("data")[0][2]["Windows"] == str(evaluated["samples"])

    roc = ElementTree.parse(tmp_path / "report_figures/roc-per-window.svg")
    points = list(roc.iter(SVG + "polyline"))[-1].get("points").split()
    x, y = np.array([point.split(",") for point in points], float).T
    assert np.trapezoid(1 - y / 260, x / x[-1]) == pytest.approx(evaluated["auc"], abs=0.005)


def test_the_pages_config_and_command_train_the_same_model(run, locusfit, tmp_path):
    page = report(locusfit, run, tmp_path / "report.html")
    command, config = map(text_of, page.section("repeating").iter("pre"))
    version = locusfit("--version").stdout.split()[1]
    assert page.tables("repeating")[0][0][""] == version
    (tmp_path / "again.ini").write_text(config)
    locusfit(*shlex.split(command)[1:], cwd=tmp_path)
    assert (tmp_path / "again/model.h5").read_bytes() == (run / "model.h5").read_bytes()


def test_baselines_of_other_windows_are_left_out(run, locusfit, tmp_path):
    path = tmp_path / "report.html"
    report(locusfit, run, path)
    page = report(locusfit, run, path, "--split", "valid")
    assert "baselines" not in [section.get("id") for section in page.root.iter("section")]
    assert not (tmp_path / "report_figures/baselines.svg").exists()
    words = ["report", run, "-o", path, "--split", "valid", "--baselines", run / "baselines"]
    assert "no baselines for the valid split" in locusfit.refusal(*words)


def test_names_stay_text_on_a_per_base_page(study, locusfit, tmp_path):
    name = "<img src=x onerror=f()>&'é$(ls){}"
    folder = tmp_path / name
    tracks = shutil.copytree(study.tracks, folder / "tracks")
    next(tracks.glob("active*")).rename(tracks / f"{name}.bedGraph.gz")
    labels = [shutil.copy(study.sites, folder / f"{name}.bed"), study.inputs / "boundaries.bed"]
    inputs = ["--genome", study.genome, "--labels", *labels, "--tracks", tracks, "--tile", 500]
    locusfit("prepare", "-o", folder / name, *inputs)
    run = study.train(
        "zdna", folder / name, folder / f"run {name}", SMALL_ZDNA | {"train.epochs": 2}
    )
    locusfit("baseline", "--against", run, "--models", "logistic-all")
    locusfit("select-tracks", run, "--counts", 2)
    page = report(locusfit, run, folder / "report.html")

    assert not list(page.root.iter("img"))
    assert text_of(next(page.root.iter("h1"))) == f"run {name}"
    assert name[:20] in text_of(page.section("tracks"))
    bases, tiles = page.tables("performance")
    assert [row["Label"] for row in bases] == [name, "boundaries", "mean"]
    evaluated = locusfit.json("evaluate", run)
    assert bases[-1]["AUC"] == shown(evaluated["per_base"], "auc")
    assert tiles[-1]["AUC"] == shown(evaluated, "auc")
    command = text_of(next(page.section("repeating").iter("pre")))
    assert shlex.split(command)[5] == str(folder / name)


def test_an_ensembles_page_shows_the_members_that_still_exist(study, locusfit, tmp_path):
    settings = SMALL_TAD | {"train.epochs": 1, "ensemble.seeds": 2}
    seeds = study.train("tad-paper", study.windows, tmp_path / "seeds", settings)
    page = report(locusfit, seeds, tmp_path / "report.html")
    assert len(page.tables("training")[0]) == 2
    assert "seeds = 2" in text_of(page.section("repeating"))

    locusfit("ensemble", seeds, study.window_run, "-o", tmp_path / "joined")
    shutil.rmtree(seeds)
    page = report(locusfit, tmp_path / "joined", tmp_path / "report.html")
    assert [row["Run"] for row in page.tables("training")[0]] == [study.window_run.name]
    assert "ensemble of 3 networks" in text_of(page.root)


@pytest.fixture(scope="module")
def sweep(study, locusfit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "sweep"
    grid = {"model.architecture": "1layerCNN,1layerCNN_LSTM", "model.kernels": "2,4,10"}
    grid |= {"model.kernel_length": "9,500", "model.lstm_units": 2, "train.epochs": 1}
    locusfit(*arguments("sweep", study.windows, folder, TINY | grid | {"sweep.folds": 3}))
    return folder


def test_a_sweeps_page_lists_every_trial_and_its_grid(sweep, locusfit, tmp_path):
    page = report(locusfit, sweep, tmp_path / "sweep.html")
    leaders, trials = page.tables("sweep")
    finalist = {row["Rank"]: row["1"] for row in leaders}
    expected = rows_of(sweep)
    assert [row["Trial"] for row in trials] == [row["trial"] for row in expected]
    assert float(trials[0]["AUC"]) == pytest.approx(float(expected[0]["valid_auc"]), abs=6e-4)
    assert trials[-1]["State"] == "failed: " + expected[-1]["cause"]
    assert finalist["AUC in cross-validation"].startswith(
        f"{float(expected[0]['cv_auc_mean']):.3f}"
    )
    figures = {path.stem for path in (tmp_path / "sweep_figures").iterdir()}
    assert {"architectures-mcc", "architectures-best", "effect-model-kernels"} <= figures

    (tmp_path / "grid.ini").write_text(text_of(list(page.section("repeating").iter("pre"))[-1]))
    grid = configparser.ConfigParser()
    grid.read(tmp_path / "grid.ini")
    assert grid["sweep"]["folds"] == "3"
    planned = locusfit("sweep", "-c", tmp_path / "grid.ini", "--dry-run").stdout
    assert all(row["trial"] in planned for row in expected)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_click_sorts_the_trials_by_number(sweep, locusfit, tmp_path):
    path = tmp_path / "sweep.html"
    locusfit("report", sweep, "-o", path)
    click = """<script>for (const heading of document.querySelectorAll('.sortable th'))
        if (heading.textContent == 'kernels') { heading.click(); heading.click(); }</script>"""
    path.write_text(path.read_text().replace("</body>", click + "</body>"))
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile"]
    browser += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    result = subprocess.run([*browser, "--dump-dom", path], capture_output=True, check=True)
    trials = Page(result.stdout.decode()).tables("sweep")[1]
    assert [row["kernels"] for row in trials] == ["10"] * 4 + ["4"] * 4 + ["2"] * 4


def test_other_files_are_never_replaced(run, locusfit, tmp_path):
    (tmp_path / "notes.html").write_text("mine")
    assert "not from an earlier report" in locusfit.refusal(
        "report", run, "-o", tmp_path / "notes.html"
    )
    (tmp_path / "page_figures").mkdir()
    (tmp_path / "page_figures/baselines.svg").write_text("mine")
    assert "something else" in locusfit.refusal("report", run, "-o", tmp_path / "page.html")
    assert {path.read_text() for path in tmp_path.rglob("*.*")} == {"mine"}
    assert "no run or sweep" in locusfit.refusal("report", tmp_path, "-o", tmp_path / "new.html")
