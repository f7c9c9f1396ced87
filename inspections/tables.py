"""The table of inspections."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from operator import methodcaller

from django.core.exceptions import ValidationError
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.checklist import NOT_PRESENT, NOT_PRESENT_TEXT, Answer, Answers, Item, shown_in_api
from inspections.choices import Grade
from inspections.models import Inspection
from inspections.models.checklist import checklist_in_use, known_items
from inspections.services.imports import store_inspections
from inspections.services.undo import undo_inspections
from slopeasset.common.types import Words
from slopeasset.tabular.exporter import Export, ExportColumns
from slopeasset.tabular.reshape import join_date_parts
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import (
    NO_VALUE,
    NOT_APPLICABLE,
    UNKNOWN,
    Choice,
    Code,
    Column,
    Day,
    Identifier,
    Interpreted,
    Number,
    Parser,
    Source,
    Text,
)
from slopeasset.tabular.values.dates import ORDERS, read_moment
from slopeasset.tabular.values.numbers import Marks, plain
from slopes.tables import CODE_HEADERS

Status = Inspection.Status
ABSENT = dict.fromkeys(NOT_APPLICABLE | {"not present", "无此项", "无此设施"}, NOT_PRESENT)
NOT_SEEN = UNKNOWN | {"not seen", "未检查", "未查"}


@dataclass(frozen=True, kw_only=True)
class Measurement(Number):
    """An item that is a number. Zero, not present and not seen are three things."""

    def read_written(self, text: str, unit: str, marks: Marks) -> object:
        if plain(text) in ("na", "none", "nil", "无", "未见", "没有"):
            if self.quantity.worse == "low":
                raise ValidationError(gettext("Give a number, “n/a” for not present, or nothing for not seen."))
            raise ValidationError(gettext("Write 0 for no defect, n/a for not present, or nothing for not seen."))
        return super().read_written(text, unit, marks)

    def written(self, value: float | None) -> float | str | None:
        return NOT_PRESENT_TEXT if value == NOT_PRESENT else super().written(value)

    def guide(self) -> str:
        return gettext("%(range)s; n/a if not present; blank if not seen") % {"range": super().guide()}


@dataclass(frozen=True, kw_only=True)
class Judgement(Choice):
    """An item that has choices."""

    item: Item

    def parser(self, source: Source) -> Parser:
        def parse(text: str) -> Answer | Interpreted | None:
            if option := self.item.option_for(text):
                return option.word
            if option := self.item.option_of_grade(text):
                return Interpreted(option.word)  # in some agencies A is the worst
            return None if plain(text) in NOT_SEEN else ABSENT.get(plain(text)) or self.item.parse(text)

        return parse


def item_column(item: Item) -> Column:
    if not item.options:
        return Measurement.of(item.quantity, words=ABSENT, blanks=NOT_SEEN)
    spellings = {option.word: (option.label,) for option in item.options}
    return Judgement(item.code, item.label, item.quantity.aliases, spellings=spellings, item=item)


@dataclass(frozen=True)
class VisitDay(Day):
    """A date, or a local date and time if the cell has both. Midnight is how programs write a date with no time."""

    def parser(self, source: Source) -> Parser:
        as_day, as_moment = super().parser(source), self.moment_parser(source)

        def parse(text: str) -> object:
            day, moment = as_day(text), as_moment(text)
            return day if moment.time() == time.min else timezone.localtime(moment).replace(microsecond=0)

        return parse


@dataclass(frozen=True)
class TimeOfDay(Column):
    def parser(self, source: Source) -> Parser:
        def parse(text: str) -> time | None:
            if plain(text) in NO_VALUE:
                return None
            with suppress(ValidationError):
                moment = read_moment(f"{date.today()} {text}", ORDERS)
                if moment.tzinfo is None:
                    return moment.time().replace(microsecond=0)
            raise ValidationError(gettext("This is not a local time of day. Write it as 14:30."))

        return parse

    def guide(self) -> str:
        return "14:30"


def prepare_inspections(rows: Rows) -> None:
    if not {*known_items().by_code, "grade", "notes"} & rows.values.keys():
        rows.stop("", gettext("No header means an item of the checklist. Map them (--map 'HEADER=CODE')."))
    days, times = rows.values["date"], rows.column("time")
    for index, moment in enumerate(days):
        if isinstance(moment, datetime):
            days[index], times[index] = moment.date(), times[index] or moment.time()
            rows.values["time"] = times
    # Two visits on one day are told apart by their times, or by the ids that an export gives them.
    rows.refuse_repeats("date", zip(rows.values["slope"], days, times, rows.column("id"), strict=True))


def _choices(kind: type[TextChoices], *left_out: str) -> dict[str, tuple[Words, ...]]:
    return {value: (label,) for value, label in kind.choices if value not in left_out}


GRADES = {letter: (*words, f"{letter}级") for letter, words in _choices(Grade).items()}
VISIT_COLUMNS = (
    Code("slope", _("slope"), ("code", *CODE_HEADERS, "边坡"), ("编号", "编码"), required=True),
    VisitDay(
        "date",
        _("date"),
        ("inspection date", "date of inspection", "inspected on", "日期", "检查日期", "巡查日期", "巡检日期"),
        ("time", "时间", "检查时间", "巡查时间"),
        required=True,
    ),
    TimeOfDay("time", _("time of day"), ("时刻",), is_guess=True),
)
REMARK_COLUMNS = (
    Choice("grade", _("grade confirmed by an engineer"), ("confirmed grade", "评定等级", "健康等级"), spellings=GRADES),
    Text("notes", _("notes"), ("note", "remarks", "comments", "备注", "说明"), longest=10_000),
)
# An export has these too. In an agency's own file such headers mostly mean something else.
EXPORTED_COLUMNS = (
    Choice("weather", _("weather"), is_guess=True, spellings=_choices(Inspection.Weather)),
    Choice("status", _("status"), is_guess=True, spellings=_choices(Status, Status.SUPERSEDED, Status.WITHDRAWN)),
    Identifier("id", "id", is_guess=True),
)


def _columns() -> tuple[Column, ...]:
    """Items that have left the checklist are among them, so that an export holds every stored value."""
    return *VISIT_COLUMNS, *map(item_column, known_items()), *REMARK_COLUMNS, *EXPORTED_COLUMNS


def _template() -> tuple[str, ...]:
    return *(column.name for column in VISIT_COLUMNS + REMARK_COLUMNS), *checklist_in_use().by_code


def _exported() -> ExportColumns:
    def cell_of(column: Column) -> Callable[[Answers], Answer | None]:
        def cell(answers: Answers) -> Answer | None:
            answer = answers.get(column.name)
            if isinstance(column, Measurement) and not isinstance(answer, str):
                return column.written(answer)
            return None if answer is None else shown_in_api(answer)

        return cell

    return {
        column.name: ("answers", cell_of(column)) if column.name in known_items() else column.name
        for column in _columns()
    } | {"slope": "slope__code", "id": "uuid"}


INSPECTIONS = Table(
    "inspections",
    _("inspections"),
    Inspection,
    _columns,
    store_inspections,
    prepare_inspections,
    lambda sheet, options: join_date_parts(sheet, "date"),
    undo=undo_inspections,
    template=_template,
)
INSPECTIONS_EXPORT = Export(
    "inspections",
    _exported,
    slope="slope__",
    table=INSPECTIONS,
    narrow=methodcaller("standing"),
)
