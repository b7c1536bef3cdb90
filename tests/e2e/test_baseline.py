"""`baseline`, against scikit-learn on the same features."""

import csv
import itertools
import shutil

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.special import logit
from scipy.stats import bootstrap
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

K = 3
OTHER_STRAND = str.maketrans("ACGT", "TGCA")


def write_windows(folder, count, length=50):
    """Positives are rich in CG and TA. A few bases are unknown."""
    random = np.random.default_rng(1)
    for name, planted in ("positives", 5), ("negatives", 0):
        with open(folder / f"{name}.fa", "w") as file:
            for index in range(count):
                letters = random.choice(list("ACGTN"), length, p=[0.2475] * 4 + [0.01])
                for place in random.integers(length - 2, size=planted):
                    letters[place : place + 3] = list(random.choice(["CGC", "TAT"]))
                print(f">{name}{index}\n{''.join(letters)}", file=file)
    return ["--positives", folder / "positives.fa", "--negatives", folder / "negatives.fa"]


def scores_in(folder):
    with open(folder / "scores.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    numbers = set(rows[0]) - {"name", "label"}
    return {key: np.array([float(row[key]) for row in rows]) for key in numbers}


def count_words(windows, words, spell):
    column_of = {word: column for column, word in enumerate(words)}
    counts = np.zeros((len(windows), len(words)))
    for row, letters in enumerate(windows):
        for word in spell(letters):
            if word in column_of:
                counts[row, column_of[word]] += 1
    return counts


def all_words(k):
    return ["".join(word) for word in itertools.product("ACGT", repeat=k)]


def kmers(letters, k):
    return [letters[i : i + k] for i in range(len(letters) - k + 1)]


def mirror(letters):
    return letters.translate(OTHER_STRAND)[::-1]


class Fitted:
    """Every model on a small data set, and the same windows for scikit-learn."""

    def __init__(self, study, folder):
        self.data = folder / "data"
        self.output = folder / "baselines"
        study.locusfit(
            "prepare", "-o", self.data, *write_windows(folder, 400), "--split=stratified"
        )
        self.arguments = ["baseline", "--data", self.data, "--k", K, "--folds", 3]
        self.printed = study.locusfit.json(*self.arguments, "-o", self.output, "--threads", 3)
        self.scores = scores_in(self.output)
        train, test = (study.records(self.data, split) for split in ("train", "test"))
        self.windows = [letters for _, _, letters in train + test]
        self.labels = np.array([label for _, label, _ in train + test])
        self.train = np.arange(len(self.windows)) < len(train)
        self.counts = count_words(self.windows, all_words(K), lambda text: kmers(text, K))
        self.scaled = StandardScaler().fit(self.counts[self.train]).transform(self.counts)

    def setting(self, model):
        return float(self.printed["models"][model]["settings"][0].partition("=")[2])

    def peer(self, model, features):
        with threadpool_limits(1):  # On so few windows, threads only wait for each other.
            model.fit(features[self.train], self.labels[self.train])
            return model.predict_proba(features[~self.train])[:, 1]


@pytest.fixture(scope="module")
def fitted(study, tmp_path_factory):
    return Fitted(study, tmp_path_factory.mktemp("baselines"))


def test_strand_merged_logistic_regression_equals_scikit_learns(fitted):
    words = [word for word in all_words(6) if word <= mirror(word)]
    counts = count_words(fitted.windows, words, lambda s: [min(w, mirror(w)) for w in kmers(s, 6)])
    peer = LogisticRegression(C=fitted.setting("logistic-all"), tol=1e-8, max_iter=1000)
    expected = fitted.peer(peer, np.log1p(counts))
    assert expected.std() > 0.001
    np.testing.assert_allclose(fitted.scores["logistic-all"], expected, atol=0.05 * expected.std())


def test_elastic_net_equals_scikit_learns(fitted):
    cost = 1 / (fitted.setting("elastic-net-k3") * fitted.train.sum())
    peer = LogisticRegression(C=cost, l1_ratio=0.15, solver="saga", max_iter=1000, random_state=0)
    expected = fitted.peer(peer, fitted.scaled)
    np.testing.assert_allclose(fitted.scores["elastic-net-k3"], expected, atol=0.01)


def test_neighbours_equal_scikit_learns(fitted):
    peer = KNeighborsClassifier(int(fitted.setting("neighbours-k3")))
    same = np.isclose(fitted.scores["neighbours-k3"], fitted.peer(peer, fitted.scaled), atol=2e-4)
    assert same.mean() > 0.98  # Rounding may swap the last neighbour for the next.


@pytest.fixture(scope="module")
def svm_margins(fitted):
    """From a kernel that counts all 210 masks one by one."""
    padded = ["N" * 9 + text + "N" * 9 + mirror(text) + "N" * 9 for text in fitted.windows]
    codes = np.array([["ACGT".find(letter) for letter in text] for text in padded])
    tenmers = np.lib.stride_tricks.sliding_window_view(codes, 10, 1)
    kernel = np.zeros((len(codes), len(codes)))
    for mask in itertools.combinations(range(10), 6):
        known = (tenmers[..., mask] >= 0).all(2)
        words = (tenmers[..., mask] @ 4 ** np.arange(6))[known]
        counts = coo_matrix((np.ones(len(words)), (known.nonzero()[0], words))).tocsr()
        kernel += (counts @ counts.T).toarray()
    kernel /= np.sqrt(np.outer(kernel.diagonal(), kernel.diagonal()))
    kernel = kernel[:, fitted.train]
    peer = SVC(C=fitted.setting("svm"), kernel="precomputed")
    peer.fit(kernel[fitted.train], fitted.labels[fitted.train])
    return peer.decision_function(kernel[~fitted.train])


@pytest.mark.parametrize("kernels", [None, "portable"])
def test_svm_equals_scikit_learns(fitted, svm_margins, locusfit, tmp_path, kernels):
    scores = fitted.scores
    if kernels:
        program = locusfit.with_environment(LOCUSFIT_KERNELS=kernels)
        program(*fitted.arguments, "--models", "svm", "-o", tmp_path)
        scores = scores_in(tmp_path)
    np.testing.assert_allclose(logit(scores["svm"]), svm_margins, atol=0.01)


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("forest-k3", RandomForestClassifier(100, random_state=0)),
        ("tree-k3", DecisionTreeClassifier(min_samples_leaf=20, random_state=0)),
        ("boosted-k3", HistGradientBoostingClassifier(random_state=0)),
        ("dense-k3", MLPClassifier((100, 100), early_stopping=True, random_state=0)),
    ],
)
def test_the_other_models_are_as_good_as_scikit_learns(fitted, model, peer):
    expected = roc_auc_score(fitted.labels[~fitted.train], fitted.peer(peer, fitted.scaled))
    assert fitted.printed["models"][model]["auc"] > expected - 0.02 > 0.7


def test_leads_have_scipys_paired_bootstrap_interval(fitted):
    models = fitted.printed["models"]
    reference = fitted.printed["reference"]
    assert reference == max(models, key=lambda name: models[name]["tuned_auc"])

    def lead(labels, first, second):
        return roc_auc_score(labels, first) - roc_auc_score(labels, second)

    columns = [fitted.scores[key] for key in ("positive", reference, "tree-k3")]
    peer = bootstrap(columns, lead, paired=True, n_resamples=500, method="percentile", rng=0)
    ours = models["tree-k3"]["lead"]
    assert ours["auc"] == pytest.approx(lead(*columns), abs=1e-3)
    assert ours["intervals"]["auc"] == pytest.approx(peer.confidence_interval, abs=0.012)


def test_neither_threads_nor_fitting_in_two_goes_changes_anything(fitted, locusfit, tmp_path):
    arguments = [*fitted.arguments, "-o", tmp_path, "--threads", 1]
    locusfit(*arguments, "--models", "forest,boosted")
    second = locusfit(*arguments)
    assert "tuning 6 model(s)" in second.stderr
    for name in "scores.h5", "scores.tsv", "results.tsv", "summary.json":
        assert (tmp_path / name).read_bytes() == (fitted.output / name).read_bytes()
    assert all(name in second.stdout for name in fitted.printed["models"])
    other = locusfit.json(*arguments, "--models", "tree", "--split", "valid")
    assert list(other["models"]) == ["tree-k3"]


def test_a_run_is_the_reference_with_the_figures_of_evaluate(study, locusfit, tmp_path):
    run = shutil.copytree(study.window_run, tmp_path / "run")
    printed = locusfit.json("baseline", "--against", run, "--models=tree", "--k", "6, 9", "12")
    models = printed["models"]
    assert set(models) == {"network", "tree-k6", "tree-k9", "tree-k12"}
    evaluated = locusfit.json("evaluate", run)
    for key in "auc", "f1", "intervals":
        assert models["network"][key] == evaluated[key]
    lead = evaluated["auc"] - models["tree-k9"]["auc"]
    assert models["tree-k9"]["lead"]["auc"] == pytest.approx(lead)
    assert (run / "baselines/summary.json").exists()


def test_folds_are_averaged(locusfit, tmp_path):
    inputs = write_windows(tmp_path, 90)
    folds = [tmp_path / f"fold{fold}" for fold in range(3)]
    for fold, data in enumerate(folds):
        locusfit("prepare", "-o", data, *inputs, "--folds", 3, "--fold", fold)
    arguments = ["baseline", "-o", tmp_path / "out", "--models", "logistic-all", "--data"]
    printed = locusfit.json(*arguments, *folds)
    scores = scores_in(tmp_path / "out")
    within = [scores["data_set"] == fold for fold in range(3)]
    aucs = [roc_auc_score(scores["positive"][i], scores["logistic-all"][i]) for i in within]
    assert printed["samples"] == 180
    assert printed["models"]["logistic-all"]["aucs"] == pytest.approx(aucs, abs=2e-3)
    assert printed["models"]["logistic-all"]["auc"] == pytest.approx(np.mean(aucs), abs=2e-3)
    assert "is not another fold" in locusfit.refusal(*arguments, folds[0], folds[0])


def test_tiles_are_told_apart_by_their_tracks_alone(study, locusfit, tmp_path):
    sizes = tmp_path / "chrom.sizes"
    sizes.write_text("".join(f"{name}\t{len(text)}\n" for name, text in study.chromosomes.items()))
    inputs = ["--chrom-sizes", sizes, "--labels", study.sites, "--tracks", study.tracks]
    data = study.prepare_tiles("tiles without sequence", *inputs)
    arguments = ["baseline", "--data", data, "-o", tmp_path / "out"]
    models = locusfit.json(*arguments)["models"]
    assert set(models) == {"boosted", "logistic-all"}
    assert all(model["intervals"]["auc"][0] > 0.6 for model in models.values())
    share = scores_in(tmp_path / "out")["positive"].mean()
    assert models["boosted"]["f1"] > 2 * share / (1 + share)  # That of calling every tile.
    assert "the data has none" in locusfit.refusal(*arguments, "--models", "svm")


def test_windows_shorter_than_k_give_chance(locusfit, tmp_path):
    locusfit("prepare", "-o", tmp_path / "data", *write_windows(tmp_path, 20, length=11))
    arguments = ["--data", tmp_path / "data", "-o", tmp_path / "out", "--k", 12, "--folds", 20]
    models = locusfit.json("baseline", *arguments, "--models=boosted,neighbours,dense")["models"]
    assert [model["auc"] for model in models.values()] == [0.5] * 3


def test_a_sample_of_the_windows_keeps_the_probabilities_true(study, locusfit, tmp_path):
    arguments = ["--data", study.tiles, "-o", tmp_path, "--models", "elastic-net", "--k", 2]
    assert "learns from 100 of" in locusfit("baseline", *arguments, "--max-windows", 100).stderr
    scores = scores_in(tmp_path)
    assert scores["elastic-net-k2"].mean() == pytest.approx(scores["positive"].mean(), abs=0.05)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--models", "forrest"], "did you mean 'forest'?"),
        (["--k", "13"], "choose 1 to 12"),
        (["--k", "six"], "cannot read the list 'six'"),
        (["--folds", "1"], "from 2 to 100"),
        (["--against", "a", "b"], "one run for each data set"),
    ],
)
def test_wrong_usage_writes_nothing(fitted, locusfit, tmp_path, words, message):
    arguments = ["baseline", "--data", fitted.data, "-o", tmp_path / "out", *words]
    assert message in locusfit.refusal(*arguments, status=2)
    assert not (tmp_path / "out").exists()


def test_another_folder_is_left_alone(fitted, locusfit, tmp_path):
    (tmp_path / "results.tsv").write_text("mine")
    assert "holds something else" in locusfit.refusal(*fitted.arguments, "-o", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
