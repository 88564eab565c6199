"""The audit, which bounds `predict`'s totals."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from milcam.settings.section import Section, key

MOST_DRAWN = 100_000


class Audit(Section):
    size: Annotated[int, Field(ge=0, le=MOST_DRAWN)] = key(
        0, "how many images `predict` draws, by `seed`; raising it keeps those drawn. `milcam audit` starts with 60"
    )
    folder: Path = key(Path("audit"), "where the sample and your answers are kept")
