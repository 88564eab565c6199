"""A small made-up study, to try the workflow on. It shares no code with the roots that training draws."""

import argparse
import csv
from pathlib import Path

import numpy as np
from numpy.random import Generator, default_rng
from PIL import Image, ImageDraw, ImageFilter
from scipy.ndimage import gaussian_filter

SUPERSAMPLING = 3
PALE, DARK = (205, 190, 160), (38, 26, 20)


def write_example(
    folder: Path,
    tubes: int = 12,
    windows: int = 4,
    size: tuple[int, int] = (256, 192),
    dark_roots: bool = False,
    short_roots: bool = False,
) -> Path:
    """Write images, their true masks and a samples sheet. Return the sheet."""
    rng, rows = default_rng(0), []
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for tube in range(1, tubes + 1):
        for window in range(1, windows + 1):
            stem = f"example_T{tube:03}_L{window:03}_2026.06.15_120000_001_EX"
            roots = int(rng.integers(1, 4)) if (tube + window) % 2 else 0
            colour = DARK if dark_roots else PALE
            photo, mask = rootlets(size, 8 * roots, rng) if short_roots else photograph(size, roots, colour, rng)
            photo.save(folder / f"images/{stem}.jpg", quality=92)
            mask.save(folder / f"masks/{stem}.png")
            label, files = "root" if roots else "soil", (f"images/{stem}.jpg", f"masks/{stem}.png")
            rows.append((files[0], label, files[1], tube, window, "2026-06-15", 0.05))
    with (sheet := folder / "samples.tsv").open("w", newline="") as stream:
        header = ("image", "label", "mask", "tube", "window", "date", "mm_per_px")
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows([header, *rows])
    return sheet


def photograph(
    size: tuple[int, int], roots: int, colour: tuple[int, int, int], rng: Generator
) -> tuple[Image.Image, Image.Image]:
    canvas = Image.new("L", (size[0] * SUPERSAMPLING, size[1] * SUPERSAMPLING))
    for _ in range(roots):
        _grow(ImageDraw.Draw(canvas), np.array(canvas.size), rng)
    return _exposed(canvas, size, colour, rng.uniform(0.55, 0.95), rng)


def rootlets(size: tuple[int, int], count: int, rng: Generator) -> tuple[Image.Image, Image.Image]:
    """A picture and its mask, with short, thin, faint pieces of root, as where soil hides most of each."""
    canvas = Image.new("L", (size[0] * SUPERSAMPLING, size[1] * SUPERSAMPLING))
    for _ in range(count):
        headings = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.15, rng.integers(4, 9)).cumsum()
        path = rng.uniform(0, size) + 3 * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(axis=0)
        ImageDraw.Draw(canvas).line((path * SUPERSAMPLING).ravel().tolist(), 255, 2 * SUPERSAMPLING, "curve")
    return _exposed(canvas, size, PALE, rng.uniform(0.35, 0.6), rng)


def _exposed(
    canvas: Image.Image, size: tuple[int, int], colour: tuple[int, int, int], opacity: float, rng: Generator
) -> tuple[Image.Image, Image.Image]:
    cover = canvas.resize(size, Image.Resampling.BOX)
    blurred = cover.filter(ImageFilter.GaussianBlur(0.6)).point(lambda level: round(level * opacity))
    photo = Image.composite(Image.new("RGB", size, colour), _soil(size, rng), blurred)
    return photo, cover.point(lambda level: 255 * (level > 127))


def _soil(size: tuple[int, int], rng: Generator) -> Image.Image:
    layers = [gaussian_filter(rng.normal(size=size[::-1]), sigma) for sigma in (0.7, 2.5, 14)]
    shade = 1 + np.tensordot((0.07, 0.07, 0.1), [layer / layer.std() for layer in layers], axes=1)
    soil = Image.fromarray((shade[..., None] * rng.normal((112, 88, 66), 6)).clip(0, 255).astype(np.uint8))
    pen = ImageDraw.Draw(soil)
    for _ in range(size[0] * size[1] // 2500):
        corner, grey = rng.uniform(0, size), int(rng.integers(40, 200))
        pen.ellipse([*corner, *(corner + rng.uniform(2, 9, 2))], fill=(grey + 15, grey + 5, grey))
    return soil.filter(ImageFilter.GaussianBlur(0.5))


def _grow(pen: ImageDraw.ImageDraw, size: np.ndarray, rng: Generator) -> None:
    """A tapering cubic Bézier curve that runs down the picture."""
    controls = np.column_stack([rng.uniform(0.1, 0.9, 4), [-0.05, 0.3, 0.6, rng.uniform(0.7, 1.1)]]) * size
    radius = rng.uniform(1.8, 3.2) * SUPERSAMPLING
    for t in np.linspace(0, 1, 2 * size.max()):
        point = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ controls
        reach = radius * (1 - 0.35 * t)
        pen.ellipse([*(point - reach), *(point + reach)], fill=255)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a small made-up study.")
    parser.add_argument("folder", type=Path)
    print(write_example(parser.parse_args().folder))
