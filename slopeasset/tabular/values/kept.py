"""The columns of an agency's own fields.

A field's values stay as text among a record's other columns, and are given their type as they are read. So making,
retyping or retiring a field changes no record.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple, cast

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from slopeasset.common.types import Json
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.values.columns import NO_VALUE, Choice, Column, Day, Interpreted, Number, Parser, Source
from slopeasset.tabular.values.numbers import plain

LONGEST_KEPT_TEXT = 32_000  # what a workbook's cell can give back
TEXTS_REMEMBERED = 10_000

Typed = str | float | date | bool


class Kept(NamedTuple):
    value: Typed | None = None
    misfit: str = ""  # the text, if the field cannot read it


def kept_reader(column: Column) -> Callable[[Json], Kept]:
    """A function from what a record keeps to the field's value."""
    parse = column.parser(Source(()))

    @lru_cache(TEXTS_REMEMBERED)
    def read(text: str) -> Kept:
        if len(text) > column.longest:
            return Kept(misfit=text)
        try:
            value = parse(text) if text else None
        except ValidationError:
            return Kept(misfit=text)
        return Kept(cast(Typed | None, value.value if type(value) is Interpreted else value))

    return lambda kept: read(cell_text(kept).strip())


@dataclass(frozen=True, kw_only=True)
class AnyNumber(Number):
    """It has no range from which to tell a fraction from a percentage."""

    def may_be_fractions(self, values: Collection[float]) -> bool:
        return False

    def guide(self) -> str:
        return f"12.5 {self.quantity.unit}".strip()


@dataclass(frozen=True)
class AnyDay(Day):
    """It may be in the future, as the end of a lease is."""

    def parser(self, source: Source) -> Parser:
        as_moment = self.moment_parser(source)
        return lambda text: None if plain(text) in NO_VALUE else timezone.localdate(as_moment(text))


@dataclass(frozen=True, kw_only=True)
class OwnChoice(Choice):
    """Only case and width are passed over, since an agency's "A-1" need not be its "A1"."""

    longest: int = 200

    def parser(self, source: Source) -> Parser:
        known = {plain(str(choice)): choice for choice in self.spellings}

        def parse(text: str) -> object:
            if plain(text) in known or plain(text) in NO_VALUE:
                return known.get(plain(text))
            raise ValidationError(_("Write one of: %(choices)s.") % {"choices": self.guide()[:300]})

        return parse
