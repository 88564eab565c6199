"""What minirhizotron cameras write into file names."""

import re
from contextlib import suppress
from datetime import datetime

from milcam.study.sheets import plain_number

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
