"""Each group's interval, and how it has narrowed with the answers so far."""

import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from milcam.audit.sample import AuditSample
from milcam.io.files import Record
from milcam.page.pictures import Stamp

Traced = tuple[str, dict[str, float]]  # a column's name, and its lengths by image

MOST_EARLIER = 12  # points of the narrowing


class Intervals:
    """A new answer has to be measured, which takes too long for the user to wait."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._asked: object = None
        self._coming: Future[list[Record]] | None = None
        self._groups: list[Record] = []
        self._earlier: dict[object, dict[tuple[str, ...], Record]] = {}

    def latest(self, sample: AuditSample, traced: Traced, answers: Sequence[Stamp]) -> list[Record]:
        if self._coming and self._coming.done():
            coming, self._coming = self._coming, None
            self._groups = coming.result()
        if not self._coming and (sample, answers) != self._asked:
            self._asked, self._coming = (sample, answers), self._worker.submit(self._count, sample, traced)
        return self._groups

    def _count(self, sample: AuditSample, traced: Traced) -> list[Record]:
        from milcam.audit.totals import audited_totals, read_answers  # SciPy and scikit-image take a second to load

        answers, courses = list(read_answers(sample, *traced).items()), defaultdict(list)
        step = 2 ** max(0, math.ceil(math.log2(max(1, len(answers)) / MOST_EARLIER)))
        earlier, self._earlier = self._earlier, {}
        for count in [*range(step, len(answers), step), len(answers)]:
            key = sample, repr(answers[:count])
            self._earlier[key] = totals = earlier.get(key) or audited_totals(sample, dict(answers[:count]))
            for group, columns in totals.items():
                courses[group].append(columns)
        return [_described(", ".join(group), course) for group, course in sorted(courses.items())]


def _described(name: str, course: list[Record]) -> Record:
    unit = "px" if course[-1]["audited_length_mm"] is None else "mm"
    columns = [f"audited_length_{unit}{ending}" for ending in ("", "_low", "_high")]
    points = {each["audit_counted"]: [each[column] for column in columns] for each in course}
    return {
        "name": name,
        "unit": unit,
        "counted": course[-1]["audit_counted"],
        "drawn": course[-1]["audit_drawn"],
        "course": [[count, *values] for count, values in points.items() if values[0] is not None],
    }
