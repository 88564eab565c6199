"""A tracing in the Root System Markup Language. Coordinates and diameters are in pixels, as the format asks."""

import re
from collections.abc import Sequence
from datetime import datetime
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from milcam.traits.branching import Root, root_systems
from milcam.traits.forks import Line

SPACING = 5  # keep every fifth point, about 5 px apart
NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def rsml(lines: Sequence[Line], name: str, image: str, pixel_size: Sequence[float] | None) -> bytes | None:
    """Each root that starts on no other is a plant. The schema allows no file without a root."""
    if not lines:
        return None
    document = Element("rsml")
    mm_per_px = pixel_size[0] if pixel_size and pixel_size[0] == pixel_size[1] else None  # RSML has one resolution
    metadata = _with_texts(
        SubElement(document, "metadata"),
        {
            "version": "1",
            "unit": "mm" if mm_per_px else "pixel",
            "resolution": f"{1 / mm_per_px:.6f}" if mm_per_px else "1",
            "last-modified": datetime.now().isoformat(timespec="seconds"),
            "software": "milcam",
            "user": "milcam",
            "file-key": name,
        },
    )
    _with_texts(SubElement(metadata, "image"), {"name": image})
    definition = SubElement(SubElement(metadata, "property-definitions"), "property-definition")
    _with_texts(definition, {"label": "diameter", "type": "real", "unit": "pixel"})
    scene = SubElement(document, "scene")
    for number, root in enumerate(root_systems([np.vstack([line[:-1:SPACING], line[-1]]) for line in lines]), start=1):
        _add_root(SubElement(scene, "plant", id=str(number)), root, f"{number}.1")
    return bytes(tostring(document, encoding="utf-8", xml_declaration=True))


def _with_texts(parent: Element, texts: dict[str, str]) -> Element:
    for tag, text in texts.items():
        SubElement(parent, tag).text = NOT_IN_XML.sub(" ", text)
    return parent


def _add_root(parent: Element, root: Root, name: str) -> None:
    element = SubElement(parent, "root", id=name)
    polyline = SubElement(SubElement(element, "geometry"), "polyline")
    diameters = SubElement(SubElement(element, "functions"), "function", name="diameter", domain="polyline")
    for x, y, diameter in root.points.tolist():
        SubElement(polyline, "point", x=f"{x:.2f}", y=f"{y:.2f}")
        SubElement(diameters, "sample", value=f"{diameter:.2f}")
    for number, lateral in enumerate(root.laterals, start=1):
        _add_root(element, lateral, f"{name}.{number}")
