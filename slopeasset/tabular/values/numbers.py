"""Numbers as people write them: 1 234,5, 约50, 63-72°, 30 ft, 1:1.5."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.common.quantities import Quantity
from slopeasset.tabular.values import units

if TYPE_CHECKING:
    from slopeasset.tabular.readers.sheet import Origin


class Ambiguous(ValidationError):
    """A reading that only the user can settle. It stops the whole import, as the column's other cells share it."""


NUMBER = r"[+-]?(?:\d(?:[\d.,]|[ '’](?=\d{3}(?!\d)))*|[.,]\d+)(?:e[+-]?\d+)?"
MEASURE = re.compile(rf"({NUMBER})\s*([^\d\s.,:+-][^\s:]*)?")
GRADIENT = re.compile(rf"({NUMBER})\s*([vh]?)\s*(?::|∶|in|比)\s*({NUMBER})\s*([vh]?)")
ABOUT = re.compile(r"^(?:大?约为?|近|about|approx\.?|approximately|ca?\.|circa|[~≈])\s*|\s*左右$")
BOUND = re.compile(r"(?:(<=?|≤|小于)|>=?|≥|大于)\s*(.+)")
RANGE = re.compile(r"(.*?[^\se-])\s*(?:-+|~|至|到|to|\.\.)\s*(.+)")
THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
DASHES = str.maketrans("−–—‐‑〜。º˚", "-----~.°°")


def plain(text: str) -> str:
    """Text with full-width characters, case and the many dashes made ordinary."""
    return unicodedata.normalize("NFKC", text.translate(DASHES)).casefold().strip()


@dataclass(frozen=True)
class Marks:
    """Whether the mark in 1.234 and in 1,234 is a decimal one. None is not known."""

    point: bool | None = True
    comma: bool | None = None
    typed: Collection[str] = ()

    @classmethod
    def of(cls, columns: Iterable[Iterable[str]], chosen: str, origin: "Origin", usual: str = "") -> "Marks":
        """Settle it by the user's word, else by the file's numbers that read only one way, else as is `usual`."""
        if chosen:
            return cls(chosen == "point", chosen == "comma", origin.typed_decimals)
        text = "\n".join("\n".join(cells) for cells in columns)
        # A workbook's numbers reach us with a point, whatever its author types, so there a point proves nothing.
        points = bool(origin.separator) and _shows_decimal(r"\.", text)
        if "," in text and _shows_decimal(",", text):
            return cls(None, None if points else True, origin.typed_decimals)
        if points:
            return cls(comma=False)
        return cls.of((), usual, origin) if usual else cls(point=None if origin.separator == ";" else True)

    def read(self, text: str) -> float:
        if not re.fullmatch(NUMBER, text):
            raise not_a_number()
        digits = re.sub(r"[ '’]", "", text)
        if text not in self.typed and (doubtful := THOUSANDS_OR_DECIMAL.fullmatch(digits)):
            is_decimal = self.point if doubtful[1] == "." else self.comma
            if is_decimal is None:
                message = _("This may be a decimal or thousands. Name the decimal mark (--decimal point or comma).")
                raise Ambiguous(message)
            return float(digits.replace(doubtful[1], "." if is_decimal else ""))
        if re.fullmatch(r"[+-]?\d*[.,]?\d*(e[+-]?\d+)?", digits):
            return float(digits.replace(",", "."))
        if re.fullmatch(r"[+-]?\d{1,3}(,\d{2,3})*,\d{3}(\.\d*)?", digits):
            return float(digits.replace(",", ""))
        if re.fullmatch(r"[+-]?\d{1,3}(\.\d{3})+(,\d*)?", digits):
            return float(digits.replace(".", "").replace(",", "."))
        raise not_a_number()


def _shows_decimal(mark: str, text: str) -> bool:
    return bool(re.search(rf"{mark}(?:(?<=\d.)(?:\d\d?|\d{{4,}})(?![\d.,])|(?<=\b0.)\d|(?<=\d{{4}}.)\d)", text))


def not_a_number() -> ValidationError:
    return ValidationError(_("This is not a number."))


def read_measure(text: str, quantity: Quantity, unit: str, marks: Marks) -> tuple[float, bool]:
    """A cell's value in the quantity's own unit, and whether it had to be interpreted."""
    exact = ABOUT.sub("", text := plain(text))
    ends = [exact]
    if bound := BOUND.fullmatch(exact):
        if quantity.worse != ("high" if bound[1] else "low"):
            raise ValidationError(_("This leaves the worse end open. Give a number or a range."))
        ends = [bound[2]]
    elif (span := RANGE.fullmatch(exact)) and not units.is_unit(exact.lstrip("0123456789., ")):
        if quantity.worse is None:
            raise ValidationError(_("Give one number, not a range."))
        ends = [span[1], span[2]]
        # In 30-40 ft the unit belongs to both ends.
        if (last := MEASURE.fullmatch(span[2])) and last[2]:
            unit = last[2]
    readings = [_read_one(end, quantity, unit, marks) for end in ends]
    for value, _converted in readings:
        quantity.validate(value)
    value, converted = min(readings) if quantity.worse == "low" else max(readings)
    return value, converted or ends != [text]


def _read_one(text: str, quantity: Quantity, unit: str, marks: Marks) -> tuple[float, bool]:
    if quantity.unit == "°":
        if gradient := GRADIENT.fullmatch(text):
            return _gradient_angle(gradient, marks), True
        if text in ("vertical", "直立", "垂直", "近直立"):
            return 90.0, True
        if minutes := re.fullmatch(r"(\d+)°\s*([0-5]?\d)['′]", text):
            return round(int(minutes[1]) + int(minutes[2]) / 60, 6), True
    measure = MEASURE.fullmatch(text)
    if not measure:
        raise not_a_number()
    convert = units.converter(measure[2] or unit, quantity.unit)
    if convert is None:
        raise unknown_unit(measure[2] or unit, quantity.unit) if units.is_unit(measure[2] or unit) else not_a_number()
    return convert(marks.read(measure[1])), bool(measure[2]) and convert is not float


def unknown_unit(given: str, ours: str) -> ValidationError:
    message = _("“%(given)s” cannot be converted to %(ours)s.")
    return ValidationError(message % {"given": given, "ours": ours or _("a plain number")})


def _gradient_angle(gradient: re.Match[str], marks: Marks) -> float:
    first, second = marks.read(gradient[1]), marks.read(gradient[3])
    letters = gradient[2] + gradient[4]
    if letters == "hv":
        return units.gradient_angle(second, first)
    if letters == "vh" or (not letters and gradient[1] == "1"):
        return units.gradient_angle(first, second)
    raise ValidationError(_("Write a gradient as 1:n (rise to run), or with letters, as 2H:1V."))
