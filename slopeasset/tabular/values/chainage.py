"""Distance along a route: K12+300, mileposts, ranges of either, or plain metres."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.common.quantities import Quantity
from slopeasset.tabular.values import units
from slopeasset.tabular.values.columns import Interpreted, Number, Parser, Source, bare_numbers
from slopeasset.tabular.values.numbers import Ambiguous, Marks, plain, read_measure

METRES = r"\d{1,3}(?:[.,]\d+)?"
CHAINAGE = re.compile(
    rf"(?:ch\.?|(?P<line>[a-z]{{0,2}})km?)?(?P<km>\d+)\+(?P<m>{METRES})m?"
    rf"(?:(?:[-~至到]+|to)(?:(?:ch\.?|[a-z]{{0,2}}km?)?(?P<end_km>\d+)\+|\+)?(?P<end_m>{METRES})m?)?"
    r"段?[(,]?(?P<side>左|右|两|left|right|lhs|rhs|l|r)?[侧边]?\)?"
)
POST = r"(?:m\.?p\.?|mile ?(?:post|marker|point)?|kp|pk|km)"
POSTS = re.compile(
    rf"(?P<kind>{POST})\s*(?P<start>\d[\d.,]*)(?:\s*(?:[-–~]+|to)\s*(?P=kind)?\s*(?P<end>\d[\d.,]*))?", re.IGNORECASE
)
MILES_HEADER = re.compile(
    r"(?<![a-z])(?:[be]|beg|begin|start|end|from|to)?(?:mp|mile ?(?:post|marker|point)?s?)(?![a-z])"
)
SIDES = {"左": "left", "l": "left", "右": "right", "r": "right", "两": "both"}


class Stretch(NamedTuple):
    start: float
    end: float | None = None
    line: str = ""  # the letters that tell carriageways and ramps apart, as in ZK12+300
    side: str | None = None


@dataclass(frozen=True, kw_only=True)
class Chainage(Number):
    def parser(self, source: Source) -> Parser:
        as_number = super().parser(source)

        def parse(text: str) -> Stretch | Interpreted | None:
            value = as_number(text)
            value = value.value if type(value) is Interpreted else value
            if type(value) is not Stretch:
                return Stretch(value) if isinstance(value, int | float) else None
            return Interpreted(value) if value.line or POSTS.fullmatch(text) else value

        return parse

    def _unit(self, source: Source) -> str:
        header = plain(source.header).replace("_", " ")
        if source.unit and units.is_unit(source.unit):
            return source.unit
        if MILES_HEADER.search(header):
            return "mi"
        # "Mileage" is also said of kilometres.
        if ("mileage" in header or any(map(POSTS.fullmatch, source.texts))) and bare_numbers(source.texts):
            message = _("These may be miles, kilometres or metres. Name the unit in the mapping (--map '%(mapping)s').")
            raise Ambiguous(message % {"mapping": f"{source.header}={self.name}:mi"})
        return source.unit

    def _between_posts(self, posts: re.Match[str], marks: Marks) -> Stretch:
        unit = "mi" if posts["kind"].lower().startswith("m") else "km"
        start = read_measure(posts["start"], self.quantity, unit, marks)[0]
        return Stretch(start, read_measure(posts["end"], self.quantity, unit, marks)[0] if posts["end"] else None)

    def read_written(self, text: str, unit: str, marks: Marks) -> object:
        in_miles = unit in units.MILES.split()
        if posts := POSTS.fullmatch(text) or (in_miles and POSTS.fullmatch(f"MP {text}")):
            return self._between_posts(posts, marks)
        if "+" not in (word := plain(text).replace(" ", "")):
            return super().read_written(text, unit, marks)
        if in_miles and "k" not in word:
            raise ValidationError(_("Write a milepost as miles with decimals, such as 12.3."))
        found = CHAINAGE.fullmatch(word)
        # 12+30 is a station in hundreds of feet.
        if not found or re.match(r"\d+\+\d\d(?!\d)", word):
            raise ValidationError(_("Write chainage as K12+300, as K12+300-K12+420, or in metres."))
        start = _metres(found["km"], found["m"])
        end = _metres(found["end_km"] or found["km"], found["end_m"]) if found["end_m"] else None
        if end is not None and end < start and not found["end_km"]:
            end += 1000  # K12+950-050
        self.quantity.validate(max(start, end or 0))
        return Stretch(start, end, (found["line"] or "").upper(), SIDES.get((found["side"] or " ")[0]))

    def guide(self) -> str:
        return "K12+300"

    def shown(self, value: Stretch) -> str:
        return " – ".join(f"{end:.10g} m" for end in (value.start, value.end) if end is not None)


def read_point(text: str, quantity: Quantity) -> float | None:
    """The metres of one chainage that is typed into a form or sent to the API, read as a file's cell is."""
    column, text = Chainage.of(quantity), text.strip()
    if not text:
        return None
    refusal = ValidationError(_("Write one chainage, as K12+300 or in metres."))
    try:
        stretch = column.parser(Source([text]))(text) if len(text) <= column.longest else None
    except Ambiguous:
        raise refusal from None
    stretch = stretch.value if type(stretch) is Interpreted else stretch
    # An end, a side or a carriageway's letter would be lost without a word.
    if type(stretch) is not Stretch or stretch != Stretch(stretch.start):
        raise refusal
    return stretch.start


def written_point(metres: float) -> str:
    """K12+300, with any fraction of a metre, so that reading it gives the same metres."""
    kilometres, rest = divmod(round(metres, 6), 1000)
    return f"K{kilometres:.0f}+" + f"{rest:010.6f}".rstrip("0").rstrip(".")


def _metres(kilometres: str, metres: str) -> float:
    return round(int(kilometres) * 1000 + float(metres.replace(",", ".")), 6)
