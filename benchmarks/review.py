"""How much of the length error the review list finds, on a finished `predict` whose images have tracings or masks.

The figure is the error in the tenth that is ranked first, as a share of the error in the tenth that is worst.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from harness import publish

from milcam.io.files import Record, read_table


def found_shares(folder: Path) -> list[Record]:
    traits, compared = {row["image"]: row for row in read_table(folder / "traits.tsv")}, {}
    for row in read_table(folder / "compared_lengths.tsv"):
        length = "length_mm" if "traced_length_mm" in row else "length_px"
        own, error = traits[row["image"]], abs(float(row[length]) - float(row[f"traced_{length}"]))
        compared[row["image"]] = row["set"], (error, float(own["likely_error_px"]), float(own["length_px"]))
    rows = []
    for title in ("all", "unseen"):
        errors, likely, lengths = np.array([own for kind, own in compared.values() if title in ("all", kind)]).T
        tenth = math.ceil(len(errors) / 10)
        worst, ours, longest = (errors[np.argsort(-rank)[:tenth]].sum() for rank in (errors, likely, lengths))
        shares = {"review_list": ours / worst, "by_length": longest / worst, "at_random": tenth * errors.mean() / worst}
        rows.append({"study": folder.parent.parent.name, "set": title, "images": len(errors)} | shares)
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default="results/benchmark")
    options = parser.parse_args()
    folders = [study.resolve() / "results/predict" for study in options.studies]
    publish([row for folder in folders for row in found_shares(folder)], options.out / "review.tsv")
