"""Production, loss, turnover and lifespan by group, with the tube as the replicate."""

import statistics
from collections.abc import Sequence

from milcam.io.files import Record, with_details
from milcam.predict.groups import depth_column, grouped, number_in, tube_of
from milcam.predict.means import tube_mean
from milcam.predict.summary import DEPTH_COLUMNS, UNITS, first_of
from milcam.turnover.survival import lifespan
from milcam.turnover.tables import Tables, rate_column

YEAR = 365.25


def summarise(tables: Tables, by: Sequence[str]) -> list[Record]:
    """An interval belongs to the group of its later image, and a root to that of its first."""
    roots, rows = grouped(tables.roots, by), []
    depth = depth_column(tables.changes) if first_of(DEPTH_COLUMNS, by) else None
    for key, changes in grouped(tables.changes, by).items():
        row: Record = {"intervals": len(changes), "windows": len(grouped(changes, ["series"]))}
        row |= {"tubes": len(set(map(tube_of, changes)))} | _mean_depth(changes, depth)
        for unit in UNITS:
            row |= _rates(changes if unit in ("px", tables.unit) else [], unit)
        row |= _turnover(changes, tables.unit) | lifespan(roots.get(key, []))
        row["turnover_by_lifespan_per_year"] = YEAR / median if (median := row["median_lifespan_days"]) else None
        rows.append(with_details({}, dict(zip(by, key, strict=True)), row))
    return rows


def _mean_depth(changes: Sequence[Record], column: str | None) -> Record:
    depths = [depth for row in changes if column and (depth := number_in(row, column)) is not None]
    return {f"mean_{column}": statistics.fmean(depths)} if depths else {}


def _over_time(changes: Sequence[Record], unit: str) -> list[Record]:
    """Each interval's area and mean standing length, times its days."""
    return [
        row
        | {"area_days": row[f"shared_area_{unit}2"] * row["days"]}
        | {"length_days": (row[f"standing_before_{unit}"] + row[f"standing_{unit}"]) / 2 * row["days"]}
        for row in changes
    ]


def _rates(changes: Sequence[Record], unit: str) -> Record:
    amounts = (f"produced_{unit}", f"lost_{unit}")
    row: Record = {amount: sum(own[amount] for own in changes) if changes else None for amount in amounts}
    columns = rate_column("production", unit), rate_column("loss", unit), f"standing_{unit}_per_{unit}2"
    for column, amount in zip(columns, (*amounts, "length_days"), strict=True):
        row[column], row[f"{column}_se"] = tube_mean(_over_time(changes, unit), amount, "area_days")
    return row


def _turnover(changes: Sequence[Record], unit: str) -> Record:
    """A year's production over the mean standing length. A ratio of means, which a nearly empty tube cannot sway."""
    rows, produced = _over_time(changes, unit), f"produced_{unit}"
    production, standing = (tube_mean(rows, amount, "area_days").mean for amount in (produced, "length_days"))
    if production is None or not standing:
        return {"turnover_per_year": None, "turnover_per_year_se": None}
    daily = production / standing
    misses = [row | {"miss": row[produced] - daily * row["length_days"]} for row in rows]
    error = tube_mean(misses, "miss", "area_days").se
    return {"turnover_per_year": YEAR * daily, "turnover_per_year_se": error and YEAR * error / standing}
