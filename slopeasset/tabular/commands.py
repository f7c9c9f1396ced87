"""The bases of the import and export commands."""

import shutil
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.core.management.base import CommandError
from django.db.models import QuerySet

from slopeasset.common.commands import Command, in_district
from slopeasset.tabular import writers
from slopeasset.tabular.exporter import Export
from slopeasset.tabular.glossary import combined
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.options import MAX_DISTANCE, FieldType, Meanings, Options, split_headers
from slopeasset.tabular.readers import formats
from slopeasset.tabular.readers.copies import temporary_copy
from slopeasset.tabular.readers.delimited import SEPARATORS
from slopeasset.tabular.report import Report
from slopeasset.tabular.table import Table
from slopeasset.tabular.values import dates


def add_reading_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    mapping_help = (
        "say which column a header is, as '坡高=height' or 'H=height:ft', or which several, as "
        "'kind=material,wall'; 'HEADER=' keeps it as it is"
    )
    add("--map", dest="mapping", action="append", type=_mapped, metavar="HEADER=COLUMN", help=mapping_help)
    value_help = "say what a word of the file means, as 'material:암반=rock'; with no VALUE it is read as blank"
    add("--value", dest="values", action="append", type=_meant, metavar="COLUMN:TEXT=VALUE", help=value_help)
    fill_help = "a value for the rows that have none, as 'district=North'"
    add("--set", dest="fill", action="append", type=_filled, metavar="COLUMN=VALUE", help=fill_help)
    add("--crs", help="the coordinate system of positions, as EPSG:4546 or GCJ-02")
    shift_help = (
        "from an older datum to WGS 84: --datum-shift=X,Y,Z in metres; or X,Y,Z,RX,RY,RZ,PPM,CONVENTION with "
        "arc-seconds and position-vector or coordinate-frame; or none, to accept the error"
    )
    add("--datum-shift", metavar="SHIFT", help=shift_help)
    add("--sheet", help="the sheet or layer to read")
    add("--encoding", help="the text's encoding, as gbk")
    add("--separator", choices=SEPARATORS)
    add("--header-row", type=int, metavar="N", help="the number of the header's first row")
    columns_help = "the headers, in order, of a file that has none; they replace those of a file that has"
    add("--columns", type=split_headers, metavar="A,B,…", help=columns_help)
    add("--date-order", choices=dates.ORDERS, help="how to read 3/4/2026")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--percent", choices=("whole", "fraction"), help="whether 25 percent is written 25 or 0.25")


def options_from(arguments: dict[str, Any]) -> Options:
    given = {one.name: arguments[one.name] for one in fields(Options) if arguments.get(one.name) is not None}
    mapping: dict[str, str] = {}
    for header, target in given.pop("mapping", ()):
        mapping[header] = f"{mapping[header]},{target}" if mapping.get(header) and target else target
    values, fill = combined(*given.pop("values", ())), dict(given.pop("fill", ()))
    new_fields = dict(given.pop("new_fields", ()))
    return Options(mapping=mapping, values=values, fill=fill, new_fields=new_fields, **given)


def _new_field(text: str) -> tuple[str, str]:
    header, equals, wish = text.rpartition("=")
    name, colon, kind = wish.strip().rpartition(":")
    kind = kind.lower().replace("/", "_")
    if not equals or kind not in FieldType.values:
        raise ArgumentTypeError(f"write it as HEADER=TYPE, with one of {', '.join(FieldType.values)}")
    return header, name + colon + kind


def _meant(text: str) -> Meanings:
    column, colon, rest = text.partition(":")
    word, equals, value = rest.rpartition("=")
    if not (colon and equals):
        raise ArgumentTypeError("write it as COLUMN:TEXT=VALUE")
    return {column.strip(): {word: value}}


def _mapped(text: str) -> tuple[str, str]:
    header, equals, column = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError("write it as HEADER=COLUMN")
    return header, column.strip()


def _filled(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as COLUMN=VALUE")
    return column.strip(), value


def distance(text: str) -> float:
    if not 0 <= float(text) <= MAX_DISTANCE:
        raise ArgumentTypeError(f"give metres, from 0 to {MAX_DISTANCE}")
    return float(text)


@contextmanager
def readable_file(name: str) -> Iterator[Path]:
    """The named file, or a copy of standard input or a pipe, which cannot be read twice."""
    if name != "-" and Path(name).is_file():
        yield Path(name)
        return
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as source, temporary_copy(source) as path:
        yield path


class ImportCommand(Command):
    table: Table

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help=f"{' '.join(formats.EXTENSIONS)}, or - for standard input")
        parser.add_argument("--dry-run", action="store_true", help="check and count, and store nothing")
        parser.add_argument("--skip-bad", action="store_true", help="store the good rows though others have errors")
        if self.table.finds_duplicates:
            parser.add_argument(
                "--allow-duplicates", action="store_true", help="store likely duplicates as new records"
            )
        if self.table.find_custom:
            field_help = f"make a custom field from a column, as 'Owner=text'. The types: {', '.join(FieldType.values)}"
            parser.add_argument(
                "--field",
                dest="new_fields",
                action="append",
                type=_new_field,
                metavar="HEADER=[NAME:]TYPE",
                help=field_help,
            )
        add_reading_arguments(parser)

    def handle(self, *args: str, file: str, dry_run: bool, **arguments: Any) -> None:
        options = options_from(arguments)
        with readable_file(str(file)) as path:
            report = import_file(self.table, path, options, dry_run=dry_run, file_name=Path(file).name)
        for line in self._remarks(report):
            self.say(line)
        if not report.allows(options.skip_bad):
            hint = "" if report.blocked else " Correct them, or store the other rows with --skip-bad."
            raise CommandError(
                "\n".join([f"Nothing was stored. Errors: {report.error_count}.{hint}", *report.error_lines()])
            )
        for line in report.error_lines():
            self.say(f"Skipped {line}")
        counts = {"new": report.new, "changed": report.changed, "unchanged": report.unchanged}
        if left_out := report.rows - sum(counts.values()):
            counts["left out"] = left_out
        summary = ", ".join(f"{count} {word}" for word, count in counts.items())
        self.stdout.write(f"{self.table.name}: {summary}" + (". Dry run: nothing was stored." if dry_run else ""))
        if report.import_id and self.table.undo:
            self.say(f"To undo it: slopeasset undo_import {report.import_id}")

    def _remarks(self, report: Report) -> Iterator[str]:
        read_as = {one["header"]: " + ".join([one["column"], *one["also"]]) for one in report.mapping}
        if renamed := [f"{header} → {columns}" for header, columns in read_as.items() if columns not in ("", header)]:
            yield "Columns: " + ", ".join(renamed)
        if others := [one["header"] for one in report.mapping if not one["column"]]:
            fate = "kept on each record" if self.table.keeps_other_columns else "not stored"
            yield f"Other columns, {fate}: {', '.join(others)}"
        yield from report.notes
        for word in (word for word in report.words if word["value"] is not None):
            since = ", as in an earlier import" if word["is_remembered"] else ""
            yield f"{word['column']}: read “{word['text']}” as {word['value'] or 'blank'}{since}. Rows: {word['rows']}"
        yield from (f"Warning: {warning}" for warning in report.warnings)
        for one in report.interpreted:
            yield "row {row}, column “{column}”: read “{text}” as {value}".format(**one)
        if unlisted := report.interpreted_count - len(report.interpreted):
            yield f"… and {unlisted} more such readings."
        yield from (f"Left out {problem}" for problem in report.left_out)
        if report.cleared:
            yield f"Stored values that blank cells clear: {report.cleared}"


class ExportCommand(Command):
    export: Export

    def records(self) -> QuerySet:
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help=f"{self._extensions()}, or - for CSV on standard output")
        if self.export.slope is not None:
            parser.add_argument("--district", help="only this district and those in it, as 'Hubei / Enshi'")

    def handle(self, *args: str, file: str, district: str | None = None, **arguments: Any) -> None:
        records = in_district(self.records(), district)
        if file == "-":
            for piece in writers.csv_text(*self.export.listing(records)):
                self.stdout.write(piece, ending="")
            return
        path = Path(file)
        if (kind := path.suffix.lower()[1:]) not in self.export.formats:
            raise CommandError(f"The extension names the format: give {self._extensions()}, or - for standard output.")
        # Written aside first, so that a refusal leaves an earlier export whole.
        with TemporaryFile() as draft:
            self.export.write(records, kind, draft)
            draft.seek(0)
            with path.open("wb") as final:
                shutil.copyfileobj(draft, final)
        self.say(f"Wrote {path}")

    def _extensions(self) -> str:
        return ", ".join(f".{kind}" for kind in self.export.formats)
