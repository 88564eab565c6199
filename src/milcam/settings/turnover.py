"""The `turnover` target."""

from milcam.settings.section import CountOrZero, Section, key


class Turnover(Section):
    longest_gap: CountOrZero = key(2, "at how many visits in a row a root may be missed, and still be the same root")
