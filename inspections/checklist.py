"""A checklist's items, as forms, files and verdicts use them. models/checklist.py stores them."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple, Protocol

from django.core.exceptions import ValidationError
from django.utils.functional import lazy
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from inspections.choices import Direction, Extent, Grade, Group, Role, Works
from inspections.engine.grades import grade_letter
from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Json, Words

# Zero, not present and not seen are three things. They are stored as 0, this mark and no entry.
NOT_PRESENT = -1.0
NOT_PRESENT_TEXT = "n/a"
NOT_PRESENT_WORDS = (NOT_PRESENT_TEXT, "不适用")

# A number, or a choice's English word. Unlike its position, the word survives when choices are added or reordered.
Answer = float | str
Answers = Mapping[str, Answer]  # by item code


def _for_reader(english: str, chinese: str) -> str:
    return chinese if chinese and (get_language() or "").startswith("zh") else english


bilingual = lazy(_for_reader, str)


def spelling(word: str) -> str:
    """A word without its case, width and extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split())


def shown_in_api(answer: Answer) -> Answer:
    if isinstance(answer, str):
        return answer
    return NOT_PRESENT_TEXT if answer == NOT_PRESENT else float(answer)


class Option(NamedTuple):
    """One choice of an item."""

    word: str
    word_zh: str
    grade: str
    also: tuple[str, ...]  # other words that are read as this one

    @property
    def label(self) -> Words:
        return bilingual(self.word, self.word_zh)

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.word, self.word_zh, *self.also


def read_options(text: str) -> list[Option]:
    """From lines such as `old / healed | 陈旧 | B`. Words after a slash are other spellings."""
    options = []
    for line in filter(str.strip, text.splitlines()):
        parts = [[word.strip() for word in part.split(" / ")] for part in line.replace("｜", "|").split("|")]
        match parts:
            case [[word, *also], [word_zh, *also_zh], [grade]] if all(map(all, parts)) and grade in Grade.values:
                options.append(Option(word, word_zh, grade, (*also, *also_zh)))
            case _:
                message = _("Write “%(line)s” as: English | Chinese | a grade from A to D.")
                raise ValidationError(message % {"line": line.strip()})
    return options


class KindOfSlope(Protocol):
    @property
    def slope_type(self) -> str: ...

    @property
    def material(self) -> str: ...


@dataclass(frozen=True, kw_only=True)
class Item:
    """The fields are those of ChecklistItem, whose help texts explain them."""

    code: str
    name: str
    name_zh: str = ""
    group: str = ""
    group_zh: str = ""
    guidance: str = ""
    guidance_zh: str = ""
    sketch: str = ""
    slope_types: Sequence[str] = ()
    materials: Sequence[str] = ()
    works: str = ""
    unit: str = ""
    low: float = 0
    high: float = 10_000
    whole: bool = False
    worse: str = Direction.HIGH.value
    b_from: float | None = None
    c_from: float | None = None
    d_from: float | None = None
    choices: str = ""
    role: str = Role.GROUND.value
    severe: bool = False
    shows_movement: bool = False
    from_datum: bool = False
    register_field: str = ""
    importance: int | None = None
    weight: float | None = None
    measure: str = ""
    measure_zh: str = ""
    advice: str = ""
    advice_zh: str = ""
    extent: str = Extent.SLOPE.value
    headers: str = ""
    source: str = ""
    asked_since: date | None = None

    @cached_property
    def label(self) -> Words:
        return bilingual(self.name, self.name_zh)

    @property
    def group_label(self) -> Words:
        return Group(self.group).label if self.group in Group.values else bilingual(self.group, self.group_zh)

    @property
    def help_text(self) -> Words:
        return bilingual(self.guidance, self.guidance_zh)

    @property
    def measure_label(self) -> Words:
        return bilingual(self.measure, self.measure_zh)

    @property
    def advice_label(self) -> Words:
        return bilingual(self.advice, self.advice_zh) if self.advice else self.measure_label

    @property
    def is_of_site(self) -> bool:
        """It describes the site, which does not decay. The register stands in when a visit does not measure it."""
        return bool(self.register_field)

    @property
    def is_severe(self) -> bool:
        return self.severe or self.role == Role.SEVERE

    @cached_property
    def quantity(self) -> Quantity:
        aliases = tuple(filter(None, map(str.strip, self.headers.split(","))))
        low_is_worse = self.worse == Direction.LOW
        return Quantity(
            self.code,
            self.label,
            self.unit,
            self.low,
            self.high,
            aliases,
            "low" if low_is_worse else "high",
            self.whole,
        )

    @cached_property
    def options(self) -> list[Option]:
        """Soundest first. A number has none."""
        return read_options(self.choices)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {
            written: position
            for position, option in enumerate(self.options)
            for word in option.spellings
            for written in (word, spelling(word))
        }

    def option_for(self, word: str) -> Option | None:
        position = self._positions.get(spelling(word))
        return None if position is None else self.options[position]

    def option_of_grade(self, letter: str) -> Option | None:
        """The only choice with this grade. Where choices are themselves named by letters, a letter is no grade."""
        fitting = [option for option in self.options if spelling(option.grade) == spelling(letter)]
        return fitting[0] if len(fitting) == 1 and not any(map(self.option_for, Grade.values)) else None

    def applies_to(self, slope: KindOfSlope, if_unknown: bool = True) -> bool:
        """By its type and material. What the register leaves blank might be anything."""
        pairs = ((self.slope_types, slope.slope_type), (self.materials, slope.material))
        return all(not kinds or (kind in kinds if kind else if_unknown) for kinds, kind in pairs)

    def is_asked_of(self, slope: KindOfSlope) -> bool:
        """It may apply, and the register does not say that its works are absent."""
        return self.applies_to(slope) and (not self.works or getattr(slope, Works(self.works).value) is not False)

    def severity(self, answer: Answer) -> float:
        """A number from zero up that rises as things get worse. NOT_PRESENT stays as it is, below them all."""
        if isinstance(answer, str):
            # A word from a checklist that has since been rolled back must not pass for good.
            return self._positions.get(answer, self._positions.get(spelling(answer), len(self.options) - 1))
        return max(self.high - answer, 0) if self.worse == Direction.LOW and answer != NOT_PRESENT else answer

    @cached_property
    def if_not_present(self) -> float:
        """What screening reads for it: 0, or the position of the choice "none", which is the worst for a ditch."""
        return self._positions.get("none", NOT_PRESENT) if self.options else 0

    @cached_property
    def limits(self) -> tuple[float, float, float]:
        """The severities at which grades B, C and D begin. A grade that is skipped begins with the next."""
        starts = {Grade.B: self.b_from, Grade.C: self.c_from, Grade.D: self.d_from}
        graded: list[tuple[float, str]] = [(position, one.grade) for position, one in enumerate(self.options)]
        graded = graded or [(self.severity(start), grade) for grade, start in starts.items() if start is not None]
        b, c, d = (min((at for at, grade in graded if grade >= least), default=math.inf) for least in starts)
        return b, c, d

    def grade(self, answer: Answer | None) -> str:
        """Blank for what was not seen, is not present, or only screens."""
        if answer is None or answer == NOT_PRESENT or self.role == Role.SCREENING:
            return ""
        return grade_letter(self.severity(answer), self.limits)

    def text(self, answer: Answer | None) -> str:
        if answer is None or answer == NOT_PRESENT:
            return _("not seen") if answer is None else _("not present")
        if isinstance(answer, str):
            return str(option.label) if (option := self.option_for(answer)) else answer
        return self.quantity.with_unit(answer)

    @property
    def limits_text(self) -> str:
        """Where grades B, C and D begin."""
        if self.options:
            starts = (next((one.word for one in self.options if one.grade == grade), None) for grade in "BCD")
            return " / ".join(self.text(word) if word else "–" for word in starts)
        mark = "≤" if self.worse == Direction.LOW else ""
        return " / ".join("–" if one is None else f"{mark}{one:g}" for one in (self.b_from, self.c_from, self.d_from))

    def parse(self, given: Json) -> Answer | None:
        """The stored form of a number, a choice, "n/a" or None, as the API takes them."""
        if given is None or given == "":
            return None
        if isinstance(given, str) and spelling(given) in NOT_PRESENT_WORDS:
            return NOT_PRESENT
        if self.options:
            # A choice that is named by a number may come as 3.0, from JSON or a spreadsheet.
            word = str(given).removesuffix(".0")
            if option := self.option_for(str(given)) or self.option_for(word) or self.option_of_grade(word):
                return option.word
            words = ", ".join(str(one.label) for one in self.options)
            raise ValidationError(_("Write one of: %(choices)s.") % {"choices": words})
        if isinstance(given, bool) or not isinstance(given, int | float):
            raise ValidationError(_("Give a number, “n/a” for not present, or nothing for not seen."))
        self.quantity.validate(given)
        return float(given)


class Checklist:
    """Items, in the order of the form."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.by_code = {item.code: item for item in items}

    def __iter__(self) -> Iterator[Item]:
        return iter(self.by_code.values())

    def __contains__(self, code: str) -> bool:
        return code in self.by_code

    def __getitem__(self, code: str) -> Item:
        """A code that it lacks can still be shown, with no name."""
        return self.by_code.get(code) or Item(code=code, name="")

    def with_role(self, *roles: Role) -> list[Item]:
        """Those of the first role come first."""
        return [item for role in roles for item in self if item.role == role]

    @cached_property
    def weighted(self) -> list[Item]:
        return self.with_role(Role.WEIGHTED)

    @cached_property
    def of_health(self) -> list[Item]:
        return self.with_role(Role.WEIGHTED, Role.SEVERE)

    @cached_property
    def of_ground(self) -> list[Item]:
        return self.with_role(Role.GROUND, Role.SCREENING)

    def groups(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in self:
            found.setdefault(item.group, []).append(item)
        return found
