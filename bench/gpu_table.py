"""Prints the timings of bench/gpu as a table, each beside the peer's fastest variant."""

import json
import sys
from pathlib import Path


def main() -> None:
    lines = [line for name in sys.argv[1:] for line in Path(name).read_text().splitlines()]
    rows = [json.loads(line) for line in lines if line.startswith('{"model"')]
    fastest: dict[tuple[str, str], float] = {}
    for row in rows:
        row["case"] = row["model"].replace("3layerCNN_LSTM", "tad"), row["precision"]
        if "variant" in row:
            fastest[row["case"]] = max(fastest.get(row["case"], 0), row["samples_per_s"])

    print("| model | precision | program | trials | samples/s | over the fastest peer |")
    print("|---|---|---|--:|--:|--:|")
    for row in sorted(rows, key=lambda row: (row["case"], row["samples_per_s"])):
        rate, peer = row["samples_per_s"], fastest.get(row["case"])
        program = row.get("engine") or f"peer, {row['variant']}"
        ratio = f"{rate / peer:.2f}" if peer else ""
        cells = [*row["case"], program, row.get("trials", 1), f"{rate:,.0f}", ratio]
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
