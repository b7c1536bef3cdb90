"""Sets `locusfit baseline` beside scikit-learn, on the same features and splits.

    python bench/baselines.py DATA [--k 6] [--tune]

Prints both AUCs of each model, and the seconds that each side took for the whole set. scikit-learn
has fixed settings, or with --tune searches grids like locusfit's on five folds.
"""
# mypy: disable-error-code=import-untyped

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

Array: TypeAlias = NDArray[Any]


def read_windows(locusfit: Path, data: Path) -> tuple[Array, Array, Array]:
    """Each window's base codes (-1 if unknown), label and split."""
    command = [str(locusfit), "inspect", str(data), "--fasta"]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    code_of = np.full(256, -1)
    code_of[list(b"ACGT")] = range(4)
    codes = np.stack([code_of[np.frombuffer(line, np.uint8)] for line in lines[1::2]])
    headers = [line.decode().split() for line in lines[::2]]
    labels = np.array([words[-2] == "label=1" for words in headers])
    return codes, labels, np.array([words[-1].removeprefix("split=") for words in headers])


def spell(codes: Array, k: int) -> Array:
    """Every window's k-mers as numbers, and 4 ** k for one with an unknown base."""
    digits = np.where(codes < 0, 4**k, codes)
    words = np.lib.stride_tricks.sliding_window_view(digits, k, 1) @ 4 ** np.arange(k)[::-1]
    return np.minimum(words, 4**k)


def tally(columns: Array, count: int) -> Array:
    return np.stack([np.bincount(row, minlength=count + 1)[:count] for row in columns])


def common_kmers(codes: Array, training: Array, k: int) -> Array:
    words = spell(codes, k)
    totals = np.bincount(words[training].ravel(), minlength=4**k + 1)[:-1]
    chosen = np.argsort(-totals, kind="stable")[:500]
    column_of = np.full(4**k + 1, len(chosen))
    column_of[chosen] = np.arange(len(chosen))
    return tally(column_of[words], len(chosen))


def merged_kmers(codes: Array, k: int = 6) -> Array:
    word = np.arange(4**k)
    mirror = sum((3 - word // 4**i % 4) * 4 ** (k - 1 - i) for i in range(k))
    kept, column_of = np.unique(np.minimum(word, mirror), return_inverse=True)
    return np.log1p(tally(np.append(column_of, len(kept))[spell(codes, k)], len(kept)))


def peers(common: Array, merged: Array, training: Array) -> dict[str, tuple[Array, Any, Any]]:
    """Each model's features, estimator and grid."""
    scaled = StandardScaler().fit(common[training]).transform(common)
    forest = RandomForestClassifier(500, n_jobs=-1, random_state=0)
    tree = DecisionTreeClassifier(min_samples_leaf=50, random_state=0)
    elastic = SGDClassifier("log_loss", penalty="elasticnet", alpha=0.05, random_state=0)
    ridge = LogisticRegression(C=0.003, max_iter=1000)
    return {
        "forest": (common, forest, {"min_samples_leaf": [20, 8], "n_estimators": [30]}),
        "tree": (common, tree, {"min_samples_leaf": [200, 100, 50, 20, 5]}),
        "boosted": (common, HistGradientBoostingClassifier(random_state=0), {"max_depth": [2, 5]}),
        "neighbours": (scaled, KNeighborsClassifier(50), {"n_neighbors": [5, 15, 50, 150, 400]}),
        "elastic-net": (scaled, elastic, {"alpha": [0.3, 0.1, 0.03, 0.01, 0.003, 0.001]}),
        "dense": (scaled, MLPClassifier((100, 100), early_stopping=True, random_state=0), {}),
        "logistic-all": (merged, ridge, {"C": [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1]}),
    }


def peer_aucs(arguments: argparse.Namespace) -> dict[str, float]:
    codes, labels, splits = read_windows(arguments.locusfit, arguments.data)
    training, scored = splits == "train", splits == arguments.split
    common = common_kmers(codes, training, arguments.k)
    aucs = {}
    for name, (features, model, grid) in peers(common, merged_kmers(codes), training).items():
        if arguments.tune and grid:
            search = GridSearchCV(model, grid, scoring="roc_auc", n_jobs=-1, refit=False)
            best = search.fit(features[training], labels[training]).best_params_
            model.set_params(**{key: best[key] for key in best if key != "n_estimators"})
        model.fit(features[training], labels[training])
        aucs[name] = roc_auc_score(labels[scored], model.predict_proba(features[scored])[:, 1])
    return aucs


def own_aucs(arguments: argparse.Namespace, names: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [arguments.locusfit, "baseline", "--data", arguments.data, "-o", folder, "--json"]
        command += ["--k", str(arguments.k), "--split", arguments.split, "--models", *names]
        printed = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {
        name.removesuffix(f"-k{arguments.k}"): model["auc"]
        for name, model in printed["models"].items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--k", type=int, default=6)
    parser.add_argument("--split", default="test")
    parser.add_argument("--tune", action="store_true")
    built = Path(__file__).parents[1] / "build/bin/locusfit"
    parser.add_argument("--locusfit", type=Path, default=built)
    arguments = parser.parse_args()

    start = time.perf_counter()
    theirs = peer_aucs(arguments)
    middle = time.perf_counter()
    ours = own_aucs(arguments, list(theirs))
    print("model\tlocusfit\tscikit-learn")
    for name, auc in theirs.items():
        print(f"{name}\t{ours[name]:.3f}\t{auc:.3f}")
    print(f"seconds\t{time.perf_counter() - middle:.1f}\t{middle - start:.1f}")


if __name__ == "__main__":
    main()
