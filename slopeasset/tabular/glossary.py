"""A file's own words for our values: 암반 for rock, or 1 for stable."""

import shlex
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular.options import Meanings
from slopeasset.tabular.report import OwnWord
from slopeasset.tabular.values.columns import Choice, Column, Interpreted, Number, Source, Text
from slopeasset.tabular.values.numbers import MEASURE, plain

MOST_WORDS_LISTED = 50  # of one column. More is a sign of a wrong column, not of an agency's own words.


class Glossary:
    """The words of one column. Each is replaced by its meaning, which is then read as any other cell is."""

    def __init__(self, column: Column, given: Mapping[str, str], earlier: Mapping[str, str]) -> None:
        self.column = column
        self.given = {_spelling(text): value.strip() for text, value in given.items()}
        carried = {_spelling(text): value.strip() for text, value in earlier.items() if self._holds_for_any_file(text)}
        self.meanings = carried | self.given

    def _holds_for_any_file(self, text: str) -> bool:
        """A number, a blank or one of our own words may well mean something else in the next file."""
        if not text.strip() or MEASURE.fullmatch(plain(text)):
            return False
        if not isinstance(self.column, Text):
            with suppress(ValidationError):
                value = self.column.parser(Source([text]))(text)
                return value is None or type(value) is Interpreted
        return True

    def found_in(self, cells: Collection[str]) -> dict[str, str]:
        """The meaning of each of these texts that has one."""
        texts = set(cells) if self.meanings else ()
        meanings = {text: self.meanings.get(_spelling(text), text) for text in texts}
        return {text: value for text, value in meanings.items() if value != text}

    def is_word(self, text: str) -> bool:
        """Whether a cell that could not be read may be a word of the agency's own, and not a slip of the pen."""
        if isinstance(self.column, Choice):
            return bool(text)
        return isinstance(self.column, Number) and bool(text) and not any(map(str.isdigit, text))

    def advice(self, text: str) -> str:
        option = shlex.quote(f"{self.column.name}:{text[:100]}=<value>")
        return _("Or say what it means (--value %(option)s).") % {"option": option}

    def listing(self, cells: list[str], meanings: Mapping[str, str], unknown: Collection[str]) -> list[OwnWord]:
        """The words that were replaced or could not be read, the commonest first."""
        counts = Counter(text for text in cells if text in meanings or text in unknown)
        return [
            {
                "column": self.column.name,
                "text": text,
                "rows": count,
                "value": meanings.get(text),
                "is_remembered": text in meanings and _spelling(text) not in self.given,
            }
            for text, count in counts.most_common(MOST_WORDS_LISTED)
            if len(text) <= self.column.longest
        ]


def combined(*sets: Meanings) -> Meanings:
    """All of their words. Where they differ, the last one stands."""
    meanings: Meanings = {}
    for one in sets:
        for name, words in one.items():
            replaced = set(map(_spelling, words))
            kept = {text: value for text, value in meanings.get(name, {}).items() if _spelling(text) not in replaced}
            meanings[name] = kept | words
    return meanings


def _spelling(text: str) -> str:
    return " ".join(plain(text).split())
