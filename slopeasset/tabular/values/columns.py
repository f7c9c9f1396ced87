"""The kinds of column that a table declares. Each makes a function from a cell's text to its value."""

import re
import uuid
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone, translation
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Words
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.sheet import cell_text, unguarded
from slopeasset.tabular.values import dates, numbers, units, zones
from slopeasset.tabular.values.numbers import Ambiguous, Marks, plain

# Marks for "not known". None of them is ever read as zero.
UNKNOWN = frozenset({"", "-", "--", "/", "?", "null", "nan", "unknown", "未知", "不详", "未测"})
NOT_APPLICABLE = frozenset({"n/a", "n.a.", "not applicable", "不适用"})
NO_VALUE = UNKNOWN | NOT_APPLICABLE | {"na", "none", "无"}
NO_CODE = UNKNOWN | NOT_APPLICABLE | {"—", "——", "无"}
FULL_WIDTH = {
    ord(letter) + 0xFEE0: letter for letter in map(chr, range(33, 127)) if letter.isalnum() or letter in "-+_"
}
LONGEST_VALUE = 100
MULTIPLES = {"亿": 1e8, "千万": 1e7, "百万": 1e6, "million": 1e6, "万": 1e4, "千": 1e3, "thousand": 1e3}


class Interpreted(NamedTuple):
    """A value that took judgement, such as the worse end of a range. The cell's own text is kept beside it."""

    value: object


@dataclass(frozen=True)
class Source:
    """What a parser may know about its column as a whole."""

    texts: Collection[str]  # each different cell once, without blanks
    header: str = ""
    unit: str = ""
    marks: Marks = Marks()
    options: Options = field(default_factory=Options)
    is_plain_text: bool = False


Parser = Callable[[str], object]  # it is given no blank cell, and raises ValidationError for a bad one


def in_each_language(text: Words) -> list[str]:
    spellings = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            spellings.append(str(text))
    return spellings


@dataclass(frozen=True)
class Column:
    name: str
    label: Words
    aliases: tuple[str, ...] = ()
    # Headers that often mean something else. One is taken only if no other fits, and its first cells can be read.
    guesses: tuple[str, ...] = ()
    required: bool = False
    is_guess: bool = False  # its own name is such a header, and then each of the first cells must be read

    longest = LONGEST_VALUE

    def parser(self, source: Source) -> Parser:
        raise NotImplementedError

    def read_all(self, cells: list[str], source: Source) -> Any:
        """A quicker way to the values of a column whose cells are all plainly right, or None to parse each."""
        return None

    def guide(self) -> str:
        """What to write in this column, for the template."""
        return ""

    def shown(self, value: Any) -> str:
        """An interpreted value, as the preview sets it beside the cell's text."""
        return cell_text(value)


def column_title(column: Column) -> str:
    """A column's label, with its code if it is known by one, as R4 is."""
    is_code = column.name[0].isupper() and column.name[-1].isdigit()
    return f"{column.name} {column.label}" if is_code else str(capfirst(column.label))


@dataclass(frozen=True)
class Text(Column):
    longest: int = 200

    def parser(self, source: Source) -> Callable[[str], str | None]:
        def parse(text: str) -> str:
            if "\x00" in text:
                raise ValidationError(_("This holds a null character."))
            return unguarded(text) if text[0] == "'" and source.is_plain_text else text

        return parse


@dataclass(frozen=True)
class Code(Text):
    """Text that identifies a record."""

    longest: int = 100

    def parser(self, source: Source) -> Callable[[str], str | None]:
        as_text = super().parser(source)

        # A program that took the codes for numbers has added .0 to every one.
        were_floats = all(re.fullmatch(r"\d+\.0", text) for text in source.texts)

        def parse(text: str) -> str | None:
            if text.lower() in NO_CODE:
                return None
            if were_floats:
                return text.removesuffix(".0")
            if text[0] in "=#" or "+" in text or not text.isprintable():
                text = _undamaged_code(text)
            return as_text(text if text.isascii() else text.translate(FULL_WIDTH))

        return parse


def _undamaged_code(text: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d\d|#[A-Z/0]+[!?]|#N/A", text):
        raise ValidationError(_("A spreadsheet has damaged this code. Format the column as text and enter it again."))
    if quoted := re.fullmatch(r'="(.+)"', text):  # how some systems protect leading zeros
        return quoted[1]
    return " ".join(re.sub("[\u200b-\u200f\ufeff]", "", text).split()) or text


@dataclass(frozen=True, kw_only=True)
class Number(Column):
    quantity: Quantity
    # Words with a value of their own, such as "trace", in lower case. They are not checked against the range.
    words: Mapping[str, float | None] = field(default_factory=dict)
    blanks: frozenset[str] = NO_VALUE

    @classmethod
    def of(cls, quantity: Quantity, *aliases: str, **more: Any) -> Self:
        return cls(quantity.name, quantity.label, quantity.aliases + aliases, quantity=quantity, **more)

    def parser(self, source: Source) -> Parser:
        quantity, unit = self.quantity, self._unit(source)
        convert = units.converter(unit, quantity.unit)
        if convert is None:
            message = _("Its unit, “%(unit)s”, is not known. Name the unit in the mapping (--map '%(mapping)s').")
            raise Ambiguous(message % {"unit": unit, "mapping": f"{source.header}={self.name}:{quantity.unit}"})
        low, high, whole, point_is_decimal = quantity.low, quantity.high, quantity.whole, source.marks.point

        def parse(text: str) -> object:
            try:
                value = convert(float(text))
            except ValueError:
                return self.read_written(text, unit, source.marks)
            if not low <= value <= high or whole or not point_is_decimal or "_" in text:
                return self.read_written(text, unit, source.marks)
            return value

        return parse

    def read_written(self, text: str, unit: str, marks: Marks) -> object:
        """Read a cell that is more than a plain number in range."""
        word = plain(text).lstrip("'")
        if word in self.words:
            return self.words[word]
        if word in self.blanks:
            return None
        value, interpreted = numbers.read_measure(word, self.quantity, unit, marks)
        if self.quantity.whole:
            value = int(value)
        return Interpreted(value) if interpreted else value

    def _unit(self, source: Source) -> str:
        ours = self.quantity.unit
        if not ours:
            return source.unit if source.unit == "%" else ""  # other brackets are remarks, as in "class (1-3)"
        if ours == "%" and source.options.percent:
            return "fraction" if source.options.percent == "fraction" else "%"
        if source.unit:
            return source.unit
        if ours == "%" and self.may_be_fractions(bare_numbers(source.texts)):
            raise Ambiguous(_("These may be fractions (0.25 for 25 percent). Say which (--percent whole or fraction)."))
        is_ratio = ours == "°" and re.search("坡率|坡比|gradient|ratio", plain(source.header))
        if is_ratio and min(bare_numbers(source.texts), default=90) < 5:
            message = _("These may be degrees or the n of 1:n. Name the unit in the mapping (--map '%(mapping)s').")
            raise Ambiguous(message % {"mapping": f"{source.header}={self.name}:{units.GRADIENT}"})
        return ""

    def may_be_fractions(self, values: Collection[float]) -> bool:
        return any(value % 1 for value in values) and max(values) <= self.quantity.high / 100

    def written(self, value: float | None) -> float | str | None:
        """A stored value as an export writes it, so that it reads back the same."""
        is_doubtful = value is not None and self.quantity.unit == "%" and self.may_be_fractions([value])
        return f"{value}%" if is_doubtful else value

    def shown(self, value: Any) -> str:
        return f"{value:g} {self.quantity.unit}".strip()

    def guide(self) -> str:
        return f"{self.quantity.low:g} – {self.quantity.high:,.0f} {self.quantity.unit}".strip()


def bare_numbers(texts: Collection[str]) -> list[float]:
    return [float(text.replace(",", ".")) for text in texts if re.fullmatch(r"\d*[.,]?\d+", text)]


@dataclass(frozen=True, kw_only=True)
class Money(Number):
    """An amount in the agency's currency. Its header may count in thousands or more, as 费用(万元) does."""

    def parser(self, source: Source) -> Parser:
        as_number = super().parser(source)
        size = next((size for word, size in MULTIPLES.items() if word in plain(source.unit)), 1)

        def parse(text: str) -> object:
            value = as_number(text.strip("$€£¥￥元 ") or text)
            value = value.value if type(value) is Interpreted else value
            return round(value * size, 2) if isinstance(value, float | int) else None

        return parse


@dataclass(frozen=True, kw_only=True)
class Choice(Column):
    """One of a few values, each with its spellings. Failing those, the first of `patterns` found in the cell."""

    spellings: Mapping[str, tuple[Words, ...]] | Mapping[bool, tuple[Words, ...]]
    patterns: Mapping[str, str] | Mapping[bool, str] = field(default_factory=dict)

    def parser(self, source: Source) -> Parser:
        known = {
            _word(spelling): value
            for value, spellings in self.spellings.items()
            for written in (value, *spellings)
            for spelling in ([str(written)] if isinstance(written, str | bool) else in_each_language(written))
        }

        def parse(text: str) -> object:
            if (word := _word(text)) in known:
                return known[word]
            if plain(text) in NO_VALUE:
                return None
            for value, pattern in self.patterns.items():
                if re.search(pattern, plain(text)):
                    return Interpreted(value)
            raise ValidationError(_("Write one of: %(choices)s.") % {"choices": self.guide()})

        return parse

    def shown(self, value: Any) -> str:
        return str(next(iter(self.spellings[value]), value))

    def guide(self) -> str:
        return ", ".join(str(value).lower() if isinstance(value, bool) else str(value) for value in self.spellings)


def _word(text: str) -> str:
    return re.sub(r"[\s_-]|\.0$", "", plain(text))


YES_NO: dict[bool, tuple[Words, ...]] = {
    True: (gettext_lazy("Yes"), "y", "t", "1", "是", "有", "√", "✓", "✔", "present"),
    False: (gettext_lazy("No"), "n", "f", "0", "否", "无", "没有", "×", "✗", "none", "absent"),
}


@dataclass(frozen=True, kw_only=True)
class YesNo(Choice):
    spellings: Mapping[bool, tuple[Words, ...]] = field(default_factory=lambda: YES_NO)


@dataclass(frozen=True)
class Time(Column):
    """A moment, with a zone. One written with none is local."""

    def parser(self, source: Source) -> Parser:
        return self.moment_parser(source)

    def zone(self, source: Source) -> tzinfo:
        return zones.read_zone(source.unit) or timezone.get_current_timezone()

    def moment_parser(self, source: Source) -> Callable[[str], datetime]:
        orders = dates.settle_order(source.texts, source.options.date_order, source.options.usual.get("date_order", ""))
        zone = self.zone(source)

        def parse(text: str) -> datetime:
            moment = dates.read_moment(text, orders)
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)

        return parse

    def guide(self) -> str:
        return "2026-05-01 14:30"


@dataclass(frozen=True)
class Day(Time):
    """A local date."""

    may_be_ahead: bool = False  # whether it may lie in the future

    def parser(self, source: Source) -> Parser:
        as_moment, today = self.moment_parser(source), timezone.localdate()

        def parse(text: str) -> date:
            day = timezone.localdate(as_moment(text))
            if day > today and not self.may_be_ahead:
                raise ValidationError(_("This date is in the future."))
            return day

        return parse

    def guide(self) -> str:
        return "2026-05-01"


@dataclass(frozen=True)
class Identifier(Column):
    def parser(self, source: Source) -> Parser:
        def parse(text: str) -> uuid.UUID:
            with suppress(ValueError):
                return uuid.UUID(text)
            raise ValidationError(_("This is not a UUID."))

        return parse
