"""Which of a table's columns each header means."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from slopeasset.tabular.values import units
from slopeasset.tabular.values.columns import Column, YesNo, in_each_language
from slopeasset.tabular.values.numbers import plain

GROUP_MARK = " / "  # between the two rows of a merged header
REPEAT_MARK = " ##"  # before the number that tells equal headers apart
EXACT, ALIAS, GROUPED, GUESS = range(4)
SHAPEFILE_NAME_LENGTH = 10
SERIAL_NUMBERS = re.compile(r"\s*\(lgr s/n.*")  # which end a HOBO logger's headers
ZONE_AFTER = re.compile(r"(.+?)[\s,_]+((?:utc|gmt)(?:\s*[+-][\d:. ]+)?|(?<=time[\s_])[a-z]{1,3}[sd]t)")


@dataclass(frozen=True)
class Match:
    column: Column
    unit: str
    rank: int  # the lowest wins when two headers mean one column


def key(header: str) -> str:
    """A header without its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", plain(header))


def spelling(header: str) -> str:
    """A header without its case and spacing."""
    return "".join(plain(header).split()) if key(header) else header


def names_and_units(header: str) -> Iterator[tuple[str, str]]:
    """The ways to read a header as a name and a unit, the likeliest first."""
    text = SERIAL_NUMBERS.sub("", plain(header[:200].partition(REPEAT_MARK)[0])).rstrip("*: ")
    for mark in re.finditer(r"[\s/_,(\[【]", text):
        unit = re.sub(r"^(?:in|单位:?)\s*(?=\S\S)(?!ch)", "", text[mark.end() :].strip(" ()[]【】"))
        # In "rain (10 mm)" the unit is not mm.
        if (units.is_unit(unit) or units.is_part_of_unit(unit)) and not re.search(r"\([\d./]+$", text[: mark.start()]):
            yield text[: mark.start()], unit
    if zoned := ZONE_AFTER.fullmatch(text):
        yield zoned[1], zoned[2]
    if text.endswith(("%", "°")):
        yield text[:-1], text[-1]
    yield text, ""
    if bracket := re.fullmatch(r"(.+?)\s*[(\[【](.+)[)\]】]", text):
        yield bracket[1], bracket[2]


class Vocabulary:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.known: dict[str, tuple[Column, int]] = {}
        for column in columns:
            names = {key(name) for name in (column.name, *column.aliases, *in_each_language(column.label))}
            # Two names side by side, as in "黏聚力 c", "R4 wall sliding" or "年/Year".
            pairs = {first + second for first, second in permutations(names, 2) if len(first + second) > 2}
            ranked = dict.fromkeys(names | pairs, ALIAS) | {key(column.name): EXACT}
            if column.is_guess:
                ranked = dict.fromkeys(ranked, GUESS)
            for name, rank in (ranked | dict.fromkeys(map(key, column.guesses), GUESS)).items():
                if name not in self.known or rank < self.known[name][1]:
                    self.known[name] = (column, rank)
        for column in columns:
            # Where a shapefile cuts two names alike, the first keeps the cut name, as GIS programs have it.
            self.known.setdefault(
                key(column.name[:SHAPEFILE_NAME_LENGTH]), (column, GUESS if column.is_guess else GROUPED)
            )

    def match(self, header: str) -> Match | None:
        for name, unit in names_and_units(header):
            if found := self.known.get(key(name)):
                return Match(found[0], unit, found[1])
        # A code such as R4 in any words of the agency's own.
        for code in re.findall(r"(?<![a-z\d])[a-z]\d(?![a-z\d])", plain(header[:200])):
            if code in self.known:
                return Match(self.known[code][0], unit_of(re.sub(rf"(?i)[(（]{code}[)）]", "", header)), GUESS)
        group, _mark, member = header.partition(GROUP_MARK)
        if not member:
            return None
        outer, inner = self.match(group), self.match(member)
        # Under "wall", "height" is not the slope's.
        if inner is None or (outer and isinstance(outer.column, YesNo) and not isinstance(inner.column, YesNo)):
            return None
        group_unit = next((unit for _name, unit in names_and_units(group) if units.is_unit(unit)), "")
        return Match(inner.column, inner.unit or group_unit, max(inner.rank, GROUPED))


def unit_of(header: str) -> str:
    """The unit that a header names, for a column that the user has mapped."""
    return next((unit for _name, unit in names_and_units(header) if unit), "")
