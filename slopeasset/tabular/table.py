"""What an app declares to have a table read and stored, and what it is handed."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils.translation import gettext as _

from slopeasset.accounts.access import may
from slopeasset.accounts.models import User
from slopeasset.common.types import Words
from slopeasset.tabular.edits import Fields
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.sheet import Origin, Sheet, cell_text
from slopeasset.tabular.report import Problem, Report
from slopeasset.tabular.values.columns import Column

if TYPE_CHECKING:
    from slopeasset.tabular.reversal import Undoing


@dataclass
class Rows:
    """A file's parsed values, a list to a column. A row is known by its index in those lists."""

    numbers: list[int]  # each row's number in the file
    options: Options
    report: Report
    origin: Origin = field(default_factory=Origin)
    values: dict[str, list[Any]] = field(default_factory=dict)  # only the columns that the file has; blank is None
    headers: dict[str, str] = field(default_factory=dict)  # what the file calls each of them
    extra: dict[str, list[str]] = field(default_factory=dict)  # the columns that we do not know, by header
    custom: Mapping[str, Column] = field(default_factory=dict)  # those of `extra` that are custom fields
    originals: dict[str, dict[int, str]] = field(default_factory=dict)  # the text of interpreted cells
    dropped: set[int] = field(default_factory=set)
    journal: bytes = b""  # what `undo` will need, from a table whose rows leave no audit entries

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, name: str) -> list[Any]:
        """A column's values, all blank if the file lacks it."""
        return self.values.get(name) or [None] * len(self)

    def good(self) -> list[int]:
        return [index for index in range(len(self)) if index not in self.dropped]

    def records(self) -> Iterator[Fields]:
        return ({name: values[index] for name, values in self.values.items()} for index in self.good())

    def refuse(self, index: int, name: str, message: str, text: str | None = None) -> None:
        """An error in one row. It stops the import, unless the user has chosen to skip bad rows."""
        if text is None:
            text = cell_text(self.values[name][index]) if name in self.values else ""
        self.dropped.add(index)
        self.report.add(Problem(self.numbers[index], self.headers.get(name, name), text[:200], message))

    def leave_out(self, index: int, reason: str) -> None:
        """A row that is not wrong, but has no place. It is listed, and the import goes on."""
        self.dropped.add(index)
        self.report.add_left_out(Problem(self.numbers[index], "", "", reason))

    def doubt(self, index: int, name: str, warning: str) -> None:
        """A row that is likely to duplicate a record. It is an error until the user allows it."""
        self.report.duplicate_count += 1
        if self.options.allow_duplicates:
            self.report.warn(str(Problem(self.numbers[index], "", self.values[name][index], warning)))
        else:
            advice = _("Use that code, or allow likely duplicates (--allow-duplicates).")
            self.refuse(index, name, f"{warning} {advice}")

    def stop(self, name: str, message: str) -> None:
        """An error in the whole file, which skipping rows cannot get round."""
        self.report.add(Problem(None, self.headers.get(name, name), "", message), blocking=True)

    def refuse_repeats(self, name: str, keys: Iterable[Hashable], allow_copies: bool = False) -> None:
        """Refuse rows that share a key, since nothing says which is right. An exact copy may be left out instead."""
        first_with: dict[Hashable, int] = {}
        columns = [*self.values.values(), *self.extra.values()]
        repeats = [
            (first, index)
            for index, key in enumerate(keys)
            if index not in self.dropped and (first := first_with.setdefault(key, index)) != index
        ]
        for first, index in repeats:
            if allow_copies and all(column[first] == column[index] for column in columns):
                self.leave_out(index, _("This is a copy of row %(row)s.") % {"row": self.numbers[first]})
                continue
            message = _("Row %(row)s describes the same record.")
            if first not in self.dropped:
                self.refuse(first, name, message % {"row": self.numbers[index]})
            self.refuse(index, name, message % {"row": self.numbers[first]})


@dataclass(frozen=True)
class Table:
    name: str
    label: Words
    model: type[Model]  # whoever may add one may import the table
    declared_columns: tuple[Column, ...] | Callable[[], tuple[Column, ...]]  # a function, where an agency adds its own
    # store(rows, user, write) checks rows against the database, counts them in rows.report, and writes the good
    # ones if `write`. It runs in a transaction that is undone if it refuses a row. No user means the command line.
    store: Callable[[Rows, User | None, bool], None]
    # Rules across a row's columns, which need no database.
    prepare: Callable[[Rows], None] = lambda rows: None
    # Adds to the options what the stored records remember of their earlier files. It runs before `reshape`.
    recall: Callable[[Sheet, Options, User | None], Options] = field(
        default=lambda sheet, options, user: options, kw_only=True
    )
    # Changes the sheet before its columns are mapped. See reshape.py.
    reshape: Callable[[Sheet, Options], Sheet] = lambda sheet, options: sheet
    # Puts back what `store` changed, and retires or withdraws what it added. See reversal.py.
    undo: Callable[["Undoing"], None] | None = field(kw_only=True)  # None where an import only makes a draft
    template: tuple[str, ...] | Callable[[], tuple[str, ...]] = ()  # the columns of the blank workbook, if not all
    keeps_other_columns: bool = True
    fillable: tuple[str, ...] = ()  # columns for which the admin offers one value for the whole file
    finds_duplicates: bool = False  # whether it uses the `allow_duplicates` option
    holds_readings: bool = False  # whether it uses the options from `zone` to `depth_from`
    finds_nearest: bool = False  # whether it uses the `within` option
    keeps_copies: bool = False  # whether identical rows are separate records, unless the `repeats` option drops them
    # The columns of the agency's custom fields, by the header that each is kept under. See values/kept.py.
    find_custom: Callable[[Options], Mapping[str, Column]] | None = None
    custom: Mapping[str, Column] = field(default_factory=dict)  # set by `with_custom_fields`

    def with_custom_fields(self, options: Options | None = None) -> "Table":
        """The table as it is today, with the fields that are in use and those that these options would make."""
        if self.find_custom is None:
            if options and options.new_fields:
                raise ValidationError(_("Only slopes have custom fields."))
            return self
        custom = self.find_custom(options or Options())
        return replace(self, declared_columns=(*self.columns, *custom.values()), custom=custom, find_custom=None)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.declared_columns() if callable(self.declared_columns) else self.declared_columns

    @property
    def template_columns(self) -> list[Column]:
        names = self.template() if callable(self.template) else self.template
        return [column for column in self.columns if column.name in names or not names]

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    def is_open_to(self, user: User | None) -> bool:
        return user is None or may(user, "add", self.model)


_tables: dict[str, Table] = {}


def register_tables(*tables: Table) -> None:
    """Offer tables on the import page and in the API. Call it in an app's `ready()`."""
    _tables.update((table.name, table) for table in reversed(tables))


def all_tables() -> dict[str, Table]:
    """By name, with the lowest app's first."""
    return dict(reversed(_tables.items()))
