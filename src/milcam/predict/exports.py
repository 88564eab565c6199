"""Masks and overlays as files, and the formats of other root tools."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from milcam.io.files import Record
from milcam.io.images import decode_png, encode_png
from milcam.parallel import progress, threaded
from milcam.predict.store import Result, load_result

ROOTPAINTER_BGRA = np.array([255, 255, 0, 178], np.uint8)
RSML_SPACING = 5  # keep every fifth point, about 5 px apart


def rhizovision(result: Result, record: Record) -> bytes:
    return encode_png(decode_png(result.mask_png) == 0)


def rootpainter(result: Result, record: Record) -> bytes:
    return cv2.imencode(".png", (decode_png(result.mask_png) > 0)[..., None] * ROOTPAINTER_BGRA)[1].tobytes()


def rsml(result: Result, record: Record) -> bytes:
    """Each stretch between tips and junctions is a root of one plant. Coordinates and diameters are in pixels."""
    document = ElementTree.Element("rsml")
    size = record["pixel_size"]
    is_scaled = size and size[0] == size[1]  # RSML has one resolution
    fields = {
        "version": "1",
        "unit": "mm" if is_scaled else "pixel",
        "resolution": f"{1 / size[0]:.6g}" if is_scaled else "1",
        "last-modified": datetime.now().isoformat(timespec="seconds"),
        "software": "milcam",
        "user": "milcam",
        "file-key": re.sub(r"[\x00-\x1f]", " ", record["name"]),
    }
    metadata = ElementTree.SubElement(document, "metadata")
    for tag, text in fields.items():
        ElementTree.SubElement(metadata, tag).text = text
    plant = ElementTree.SubElement(ElementTree.SubElement(document, "scene"), "plant", id="1")
    for number, line in enumerate(result.tracing.lines, start=1):
        root = ElementTree.SubElement(plant, "root", id=f"1.{number}")
        polyline = ElementTree.SubElement(ElementTree.SubElement(root, "geometry"), "polyline")
        functions = ElementTree.SubElement(root, "functions")
        diameters = ElementTree.SubElement(functions, "function", name="diameter", domain="polyline")
        for x, y, diameter in [*line[:-1:RSML_SPACING], line[-1]]:
            ElementTree.SubElement(polyline, "point", x=f"{x:.2f}", y=f"{y:.2f}")
            ElementTree.SubElement(diameters, "sample").text = f"{diameter:.2f}"
    return bytes(ElementTree.tostring(document, encoding="utf-8", xml_declaration=True))


FORMATS: dict[str, tuple[str, Callable[[Result, Record], bytes]]] = {
    "masks": (".png", lambda result, _: result.mask_png),
    "overlays": (".jpg", lambda result, _: result.overlay_jpg),
    "rhizovision": (".png", rhizovision),
    "rootpainter": (".png", rootpainter),
    "rsml": (".rsml", rsml),
}


def write_files(records: Sequence[Record], folder: Path, kind: str, threads: int) -> None:
    suffix, encode = FORMATS[kind]
    folder.mkdir(parents=True, exist_ok=True)

    def write(record: Record) -> None:
        (folder / f"{record['name']}{suffix}").write_bytes(encode(load_result(Path(record["stored"])), record))

    for _ in progress(threaded(write, records, threads), f"Writing {kind}", len(records)):
        pass
