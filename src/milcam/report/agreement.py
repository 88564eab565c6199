"""The model's lengths against traced ones: as a scatter, and as differences with their limits of agreement."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from milcam.predict.agreement import TRAINING, UNKNOWN, UNSEEN, Comparison
from milcam.report.figures import save_figure
from milcam.report.page import COLOURS, new_figure

STYLES = {
    UNSEEN: {"color": COLOURS[0], "label": "unseen images"},
    UNKNOWN: {"color": COLOURS[2], "label": "images of unknown split"},
    TRAINING: {"facecolors": "none", "edgecolors": "darkgrey", "label": "training images"},
}


def write_agreement_figure(comparison: Comparison, stem: Path) -> Figure | None:
    if not comparison.agreement:
        return None
    fit, (figure, (scatter, differences)) = comparison.agreement[0], new_figure(2, width=4.6)
    unit = fit["unit"]
    for name, style in reversed(STYLES.items()):
        if rows := [row for row in comparison.images if row["set"] == name]:
            theirs, ours = np.array([(row[f"traced_length_{unit}"], row[f"length_{unit}"]) for row in rows]).T
            scatter.scatter(theirs, ours, s=16, **style)
            differences.scatter((theirs + ours) / 2, ours - theirs, s=16, **style | {"label": None})
    scatter.axline((0, 0), slope=1, color="black", linewidth=0.8, label="equal")
    differences.axhline(0, color="black", linewidth=0.8)
    if fit["slope"] is not None:
        scatter.axline((0, fit["intercept"]), slope=fit["slope"], color=COLOURS[1], label="fit, and mean bias")
    differences.axhline(fit["mean_bias"], color=COLOURS[1])
    if fit["agreement_low"] is not None:
        differences.axhline(fit["agreement_low"], color=COLOURS[1], linestyle="--", label="limits of agreement")
        differences.axhline(fit["agreement_high"], color=COLOURS[1], linestyle="--")
    scatter.set(xlabel=f"Traced length ({unit})", ylabel=f"The model's length ({unit})")
    differences.set(xlabel=f"Mean of the two ({unit})", ylabel=f"Model − traced ({unit})")
    figure.legend(loc="outside upper center", ncols=6, frameon=False, fontsize="small")
    save_figure(figure, comparison.images, stem)
    return figure
