"""Which files are images, their order, and what minirhizotron cameras write into their names."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from milcam.sheets.numbers import plain_number

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
CAMERA_NAME = re.compile(
    r"(?:(?P<experiment>.*)_)?T(?P<tube>\d+)_L(?P<window>\d+)_(?P<date>[\d.]+)(?:_.*)?", re.IGNORECASE
)
DATE_FORMS = {4: "%Y.%m.%d", 2: "%d.%m.%y"}  # by the length of the first number: Bartz, then CI-600


def name_details(stem: str) -> dict[str, str]:
    if not (match := CAMERA_NAME.fullmatch(stem)):
        return {}
    details = {"experiment": match["experiment"] or ""} | {key: plain_number(match[key]) for key in ("tube", "window")}
    with suppress(ValueError, KeyError):
        form = DATE_FORMS[len(match["date"].partition(".")[0])]
        details["date"] = datetime.strptime(match["date"], form).date().isoformat()
    return details


def is_image_name(name: str) -> bool:
    return name[0] != "." and name.lower().endswith(IMAGE_SUFFIXES)


def frame_files(folder: Path) -> list[Path]:
    """In natural order, 2 before 10. A camera's names go by their date, which may be written day first."""

    def order(path: Path) -> tuple[str, list[str | int], str]:
        parts = re.split(r"(\d+)", path.stem.casefold())
        natural = [int(part) if position % 2 else part for position, part in enumerate(parts)]
        return name_details(path.stem).get("date", ""), natural, path.name

    return sorted((path for path in folder.iterdir() if is_image_name(path.name)), key=order)
