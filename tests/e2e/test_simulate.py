"""`simulate` plants what its truth.json says."""

import gzip
import json
import re

import numpy as np

SMALL = ["--chromosomes", 2, "--length", 200_000, "--tracks", 3]


def text(path):
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def rows(path):
    return [(name, *map(int, rest)) for name, *rest in map(str.split, text(path).splitlines())]


def test_the_signal_is_where_the_labels_are(locusfit, tmp_path):
    locusfit("simulate", "-o", tmp_path, *SMALL)
    truth = json.loads(text(tmp_path / "truth.json"))
    records = [record.split() for record in text(tmp_path / "genome.fa.gz").split(">")[1:]]
    genome = {name: "".join(lines) for name, *lines in records}
    assert rows(tmp_path / "chrom.sizes") == [(name, len(bases)) for name, bases in genome.items()]

    motif = re.compile("|".join(truth["boundaries"]["motifs"]))
    boundaries, domains = rows(tmp_path / "boundaries.bed"), rows(tmp_path / "domains.bed")
    assert len(boundaries) == truth["boundaries"]["count"] > 90
    assert {(n, a + 500) for n, a, _ in boundaries} == {
        (n, e) for n, *ends in domains for e in ends
    }
    assert min(len(motif.findall(genome[n][a:b])) for n, a, b in boundaries) >= 10
    assert max(len(motif.findall(genome[n][a + 500 : b - 500])) for n, a, b in domains) <= 2

    def covered(path):
        cover = {name: np.zeros(len(bases), bool) for name, bases in genome.items()}
        for name, start, end, *_ in rows(path):
            cover[name][start:end] = True
        return cover

    sites = covered(tmp_path / "sites.bed")
    active, repressed = (
        covered(tmp_path / f"tracks/{truth['sites'][key]}.bedGraph.gz")
        for key in ("under_track", "not_under_track")
    )
    stretches = [
        (name, (found.start() + found.end()) // 2)
        for name, bases in genome.items()
        for found in re.finditer("(CG|CA|TG){12,}", bases)
    ]
    labelled = [sites[name][middle] for name, middle in stretches]
    assert labelled == [active[n][middle] and not repressed[n][middle] for n, middle in stretches]
    assert 10 < sum(labelled) == truth["sites"]["count"] < len(stretches) / 2


def test_the_seed_decides_everything(locusfit, tmp_path):
    def files(name, *options):
        locusfit("simulate", "-o", tmp_path / name, *SMALL, *options)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    first = files("a", "--threads", 1)
    assert len(first) == 9 and first == files("b", "--threads", 3)
    other = files("c", "--seed", 2)
    assert [name for name in first if first[name] == other[name]] == ["chrom.sizes"]


def test_refusals(locusfit, tmp_path):
    assert "--length" in locusfit.refusal("simulate", "-o", tmp_path, "--length", 5, status=2)
    (tmp_path / "mine").write_text("mine")
    assert "already holds something" in locusfit.refusal("simulate", "-o", tmp_path)
