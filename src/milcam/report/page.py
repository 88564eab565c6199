"""One self-contained HTML page from a template. Everything put into it is escaped."""

import base64
import io
import math
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure
from PIL import Image

from milcam import __version__
from milcam.io.files import write_text
from milcam.io.images import Pixels

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#882255")


def write_page(template: str, path: Path, **content: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell_text, "picture": _picture_address, "plot": _plot_address}
    environment.filters |= {"animation": _animation_address, "digits": _digits, "signed": _signed}
    write_text(path, environment.get_template(template).render(version=__version__, **content))


def cell_text(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return _digits(value, 2) if 0 < abs(value) < 0.01 else f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"
    return str(value)


def _digits(value: float | None, count: int = 3) -> str:
    """So many significant digits, or all before the point."""
    if not value:
        return "–" if value is None else "0"
    return f"{value:,.{max(0, count - 1 - math.floor(math.log10(abs(value))))}f}".replace("-", "−")


def _signed(value: float | None) -> str:
    return "–" if value is None else f"{round(value):+,}".replace("-", "−")


def new_figure(columns: int = 1, rows: int = 1, width: float = 4.2) -> tuple[Figure, list[Any]]:
    figure = Figure(figsize=(width * columns, 3.2 * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_prop_cycle(color=COLOURS)
        panel.grid(alpha=0.25)
    return figure, panels


def literal(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as a formula."""
    return text.replace("$", r"\$")


def _picture_address(pixels: Pixels) -> str:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=85, subsampling=0)
    return _address("image/jpeg", content)


def _animation_address(frames: list[Pixels]) -> str:
    content, (first, *others) = io.BytesIO(), map(Image.fromarray, frames)
    first.save(content, "WEBP", save_all=True, append_images=others, duration=120, quality=70)
    return _address("image/webp", content)


def _plot_address(figure: Figure) -> str:
    content = io.BytesIO()
    figure.savefig(content, format="svg", metadata={"Date": None})
    return _address("image/svg+xml", content)


def _address(kind: str, content: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
