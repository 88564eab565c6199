"""The roots in the layout of Rootfly's export, which labs' scripts read."""

from datetime import date
from pathlib import Path

from milcam.io.files import Record, write_table
from milcam.predict.groups import grouped, text_of, with_classes
from milcam.turnover.tables import PLACE, Tables

ROOT_COLUMNS = (
    *("Tube", "Window", "RootID", "Appeared (session number)", "Died (session number)", "Appeared", "Died"),
    *("Lifespan", "Maximum Length", "Maximum Diameter"),
)
VISIT_COLUMNS = ("Length", "Diameter", "Color", "Condition Code")
ALIVE = "-"


def write_rootfly(tables: Tables, path: Path) -> None:
    """A session is a campaign, and bears its first date. Sizes are in millimetres, and empty without a scale."""
    visits = [
        {column: row[column] for column in ("image", *PLACE, "date")} for row in tables.alignment if row["series"]
    ]
    campaigns = grouped(with_classes(visits), ["campaign"])
    sessions = {visit["date"]: number for number, own in enumerate(campaigns.values(), start=1) for visit in own}
    titles = {
        number: [f"{column} {day}({number})" for column in VISIT_COLUMNS]
        for number, (day,) in enumerate(campaigns, start=1)
    }
    sightings = grouped(tables.sightings, ["series", "root"])
    are_mixed = len({text_of(visit, "experiment").casefold() for visit in visits}) > 1

    def row_of(root: Record) -> Record:
        tube = f"{text_of(root, 'experiment')} {text_of(root, 'tube')}" if are_mixed else root.get("tube")
        first, gone = root["first_date"], root["absent_after"]
        lifespan = (date.fromisoformat(gone) - date.fromisoformat(first)).days if gone else 0
        cells = [
            tube,
            root.get("window"),
            root["root"],
            sessions[first],
            sessions.get(gone, ALIVE),
            first,
            gone or ALIVE,
        ]
        row = dict(
            zip(ROOT_COLUMNS, [*cells, lifespan, root["largest_length_mm"], root["largest_diameter_mm"]], strict=True)
        )
        for own in sightings[str(root["series"]), str(root["root"])]:
            row |= zip(
                titles[sessions[own["date"]]], (own["length_mm"], own["diameter_mm"], None, "NO_CODE"), strict=True
            )
        return row

    header = [*ROOT_COLUMNS, *(title for own in titles.values() for title in own)]
    write_table(path, map(row_of, tables.roots), header, ",")
