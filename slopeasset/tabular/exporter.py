"""Any queryset as a file: for a command, a response or a list's actions."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from django.contrib import messages
from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import get_fields_from_path
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone, translation
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from slopeasset.common.types import Json, Words
from slopeasset.tabular import writers
from slopeasset.tabular.mapping import KEPT_MARK, Mapper
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.sheet import Cell
from slopeasset.tabular.table import Table
from slopeasset.tabular.values.columns import column_title
from slopeasset.tabular.values.kept import Kept, kept_reader

FORMAT_ACTIONS = {"xlsx": _("Export as XLSX"), "csv": _("Export as CSV"), "geojson": _("Export as GeoJSON")}
BYTE_ORDER_MARK = "\ufeff"
COMPUTED_AT_ONCE = 10_000  # rows

Action = Callable[[ModelAdmin, HttpRequest, QuerySet], HttpResponseBase | None]
# Header → a lookup such as "slope__code", or a lookup and a function that words its value.
ExportColumns = Mapping[Any, str | tuple[str, Callable[..., "Cell | Words"]]]


class KeptColumn(NamedTuple):
    header: str
    key: str  # in the record's `extra`
    cell: Callable[[Json], Cell] = lambda kept: kept


class ComputedColumns(NamedTuple):
    """Columns that no query can give, worked out for a batch of records at a time."""

    labels: Mapping[str, Words]  # by header
    # Called once for each file. What it returns is given records' ids, and gives each one's cells.
    reader: Callable[[], Callable[[list[int]], Mapping[int, tuple[Cell, ...]]]]


@dataclass(frozen=True)
class Export:
    name: str
    columns: ExportColumns | Callable[[], ExportColumns]  # a function, where an agency adds its own
    slope: str | None = None  # for GeoJSON, the lookup prefix of a row's slope: "slope__", or "" for slopes
    table: Table | None = None  # if given, the records' other columns follow, named so that it reads them back
    custom_of: Table | None = None  # if given, this table's custom fields follow, without its other columns
    narrow: Callable[[QuerySet], QuerySet] = lambda records: records
    labels: Mapping[str, Words] = field(default_factory=dict)  # for headers whose field's label would not do
    computed: list[ComputedColumns] = field(default_factory=list)  # they follow `columns`. A higher app may add some

    @property
    def formats(self) -> list[str]:
        return [name for name in FORMAT_ACTIONS if name != "geojson" or self.slope is not None]

    @property
    def declared(self) -> ExportColumns:
        return self.columns() if callable(self.columns) else self.columns

    def listing(self, records: QuerySet, with_geometry: bool = False) -> tuple[list[str], Generator[list[Cell]]]:
        """The headers, and the rows one by one. With geometry, each row ends in it."""
        records = self.narrow(records).prefetch_related(None)
        columns = {str(header): one if isinstance(one, tuple) else (one, None) for header, one in self.declared.items()}
        if with_geometry:
            columns.pop("outline", None)
        # Several columns may be worded from one field, which is read once.
        lookups = list(dict.fromkeys(lookup for lookup, _word in columns.values()))
        sources = [lookups.index(lookup) for lookup, _word in columns.values()]
        wording = [(position, word) for position, (_lookup, word) in enumerate(columns.values()) if word]
        # Scripts and GIS layers rely on the English names. A sheet in another language has labels, which import too.
        keeps_names = with_geometry or translation.get_language() == "en"
        headers = [name if keeps_names else self._label(name, columns[name][0], records.model) for name in columns]
        headers += [name if keeps_names else str(label) for one in self.computed for name, label in one.labels.items()]
        others = self._kept_columns(records, keeps_names, headers)
        place = [f"{self.slope}{name}" for name in ("outline", "longitude", "latitude")] if with_geometry else []

        def rows() -> Generator[list[Cell]]:
            stored = records.values_list(
                *lookups, *["extra"] * bool(others), *["pk"] * bool(self.computed), *place
            ).iterator(2000)
            for values, computed in self._with_computed(stored, pk_at=len(lookups) + bool(others)):
                row = list(map(values.__getitem__, sources))
                for position, word in wording:
                    row[position] = word(row[position])
                row += computed
                if others:
                    extra = values[len(lookups)]
                    kept = extra if isinstance(extra, dict) else {}
                    row += (one.cell(kept.get(one.key)) for one in others)
                yield [*row, _geometry(*values[-3:])] if place else row

        return [*headers, *(one.header for one in others)], rows()

    def _with_computed(self, rows: Iterator[tuple], pk_at: int) -> Iterator[tuple[tuple, list[Cell]]]:
        readers = [one.reader() for one in self.computed]
        while batch := list(islice(rows, COMPUTED_AT_ONCE)):
            found = [read([row[pk_at] for row in batch]) for read in readers]
            for row in batch:
                yield row, [cell for cells in found for cell in cells[row[pk_at]]]

    def _label(self, name: str, lookup: str, model: type[Model]) -> str:
        if name in self.labels:
            return str(self.labels[name])
        if self.table and (column := self.table.column(name)):
            return column_title(column)
        own_fields = {one.name: one for one in model._meta.fields}
        return str((own_fields.get(name) or get_fields_from_path(model, lookup)[-1]).verbose_name)

    def _kept_columns(self, records: QuerySet, keeps_names: bool, taken: list[str]) -> list[KeptColumn]:
        """The custom fields, and then the other columns."""
        if (source := self.table or self.custom_of) is None:
            return []
        table, columns = source.with_custom_fields(), []
        readers = {key: kept_reader(column) for key, column in table.custom.items()}
        for key, column in table.custom.items():
            header = column.name if keeps_names else column_title(column)
            columns.append(KeptColumn(KEPT_MARK * (header in taken) + header, key, _values_of(readers[key])))
        if self.table is None:
            return columns
        mapper, kept = Mapper(table, Options()), records.values_list("extra", flat=True).exclude(extra={})
        pairs = chain.from_iterable(extra.items() for extra in kept.iterator(2000) if isinstance(extra, dict))
        for key in dict.fromkeys(key for key, text in pairs if key not in readers or readers[key](text).misfit):
            if key in readers:
                columns.append(KeptColumn(KEPT_MARK + key, key, _misfits_of(readers[key])))
            else:
                columns.append(
                    KeptColumn(KEPT_MARK + key if mapper.matches(key) or key.startswith(KEPT_MARK) else key, key)
                )
        return columns

    def text(self, records: QuerySet, kind: str) -> Iterator[str]:
        if kind == "geojson":
            return writers.geojson_text(*self.listing(records, with_geometry=True))
        return chain([BYTE_ORDER_MARK], writers.csv_text(*self.listing(records)))

    def write(self, records: QuerySet, kind: str, file: IO[bytes]) -> None:
        if kind == "xlsx":
            headers, rows = self.listing(records)
            with closing(rows):  # a refusal must not leave the database's cursor open
                writers.write_xlsx(file, self.name, headers, rows)
        else:
            file.writelines(piece.encode() for piece in self.text(records, kind))

    def response(self, records: QuerySet, kind: str) -> HttpResponseBase:
        """A download of records that the caller has already narrowed to what the user may see."""
        name = f"{self.name}-{timezone.localdate()}.{kind}"
        if kind == "xlsx":
            return workbook_response(name, lambda file: self.write(records, kind, file))
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(self.text(records, kind), writers.CONTENT_TYPES[kind], headers=headers)

    def actions(self, records_of: Callable[[QuerySet], QuerySet] = lambda rows: rows) -> tuple[Action, ...]:
        """Admin actions that export the selection, or the whole filtered list."""
        return tuple(self._action(kind, records_of) for kind in self.formats)

    def _action(self, kind: str, records_of: Callable[[QuerySet], QuerySet]) -> Action:
        def action(model_admin: ModelAdmin, request: HttpRequest, selection: QuerySet) -> HttpResponseBase | None:
            try:
                return self.response(records_of(selection), kind)
            except ValidationError as refusal:
                messages.error(request, " ".join(refusal.messages))
                return None

        action.__name__ = f"export_{kind}"
        vars(action).update(short_description=FORMAT_ACTIONS[kind], allowed_permissions=["view"])
        return action


def _values_of(read: Callable[[Json], Kept]) -> Callable[[Json], Cell]:
    return lambda kept: read(kept).value


def _misfits_of(read: Callable[[Json], Kept]) -> Callable[[Json], Cell]:
    return lambda kept: read(kept).misfit


def _geometry(outline: Json, longitude: float | None, latitude: float | None) -> Json:
    return outline or (None if longitude is None else {"type": "Point", "coordinates": [longitude, latitude]})


def workbook_response(name: str, write: Callable[[IO[bytes]], None]) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name, content_type=writers.CONTENT_TYPES["xlsx"])
