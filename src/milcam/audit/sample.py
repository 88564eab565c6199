"""The stored sample, kept in step with the season."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from numpy.random import default_rng

from milcam.audit.folder import Folder, Stratum
from milcam.audit.sampling import probabilities, tickets_of, weights_of
from milcam.audit.units import Unit

FEWEST_IN_A_STRATUM = 5


class Drawn(NamedTuple):
    turn: float  # the order in which to answer
    stratum: int
    unit: Unit
    weight: float
    ticket: float
    probability: float
    answer: Path  # white root on black, at the box's size. It exists once the user has confirmed it
    draft: Path


class AuditSample:
    """Each group is a stratum. Units that join the season later, as a new visit's do, form further ones."""

    def __init__(self, folder: Folder, units: Sequence[Unit], seed: int) -> None:
        self.units, self._folder, self._seed = list(units), folder, seed
        self._by_key = {unit.key: unit for unit in units}
        self.drawn: list[Drawn] = []  # by turn
        self.members: list[list[Unit]] = []  # of each stratum
        self.refresh()

    def enlarge(self, more: int) -> None:
        self._folder.ask_for(len(self.drawn) + more)
        self.refresh()

    def refresh(self) -> None:
        """Draw what is due, and take up what another process has drawn."""
        if not (size := self._folder.size()):
            return
        with FileLock(self._folder.path / ".lock"):
            strata = self._folder.strata()
            before = [each["drawn"] for each in strata]
            self._admit_new_units(strata, size)
            self._draw(strata, size)
            if before != [each["drawn"] for each in strata]:
                self._folder.save(strata)
        self.members = [[self._by_key[key] for key in each["units"] if key in self._by_key] for each in strata]
        self.drawn = sorted(drawn for index, each in enumerate(strata) for drawn in self._drawn_in(each, index))

    def _admit_new_units(self, strata: list[Stratum], size: int) -> None:
        known = {key for each in strata for key in each["units"]}
        if not (new := sorted(set(self._by_key) - known)):
            return
        # As densely as the earlier units were drawn, but never more than were asked for in all.
        due = min(size, max(FEWEST_IN_A_STRATUM, math.ceil(size * len(new) / (len(known) or 1))))
        groups = defaultdict(list)
        for key in new:
            groups[self._by_key[key].group].append(key)
        parts = list(groups.values()) if due >= FEWEST_IN_A_STRATUM * len(groups) else [new]
        for keys in parts:
            weights = weights_of(np.array([self._by_key[key].length_px for key in keys]))
            order = np.argsort(tickets := tickets_of(weights, default_rng([self._seed, len(strata)])))
            lists = [keys[place] for place in order], weights[order].tolist(), tickets[order].tolist()
            strata.append(
                Stratum(units=lists[0], weights=lists[1], tickets=lists[2], share=len(new) / len(parts), drawn=0)
            )
        self._draw(strata[-len(parts) :], due)

    def _draw(self, strata: Sequence[Stratum], size: int) -> None:
        """Until these strata hold `size` drawn units that are still in the season, or all."""
        held = sum(key in self._by_key for each in strata for key in each["units"][: each["drawn"]])
        while held < size and (unfinished := [each for each in strata if each["drawn"] < len(each["units"])]):
            due = min(unfinished, key=lambda each: _turn(each, each["drawn"]))
            held += due["units"][due["drawn"]] in self._by_key
            due["drawn"] += 1

    def _drawn_in(self, own: Stratum, index: int) -> list[Drawn]:
        count, folder = own["drawn"], self._folder.path
        left_out = (
            ticket
            for key, ticket in zip(own["units"][count:], own["tickets"][count:], strict=True)
            if key in self._by_key
        )
        chances = probabilities(np.array(own["weights"][:count]), next(left_out, math.inf)).tolist()
        drawn = []
        for place, chance in enumerate(chances):
            if unit := self._by_key.get(own["units"][place]):
                name, numbers = (
                    f"{index}-{place}-{unit.name}.png",
                    (own["weights"][place], own["tickets"][place], chance),
                )
                drawn.append(
                    Drawn(_turn(own, place), index, unit, *numbers, folder / "answers" / name, folder / "drafts" / name)
                )
        return drawn


def _turn(stratum: Stratum, place: int) -> float:
    """It depends on no ticket, or the strata's probabilities would not be exact."""
    return (place + 0.5) / stratum["share"]
