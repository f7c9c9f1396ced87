"""A file to checked values, with no database. It goes a column at a time, and reads each different text once."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopeasset.tabular import limits
from slopeasset.tabular.edits import Fields
from slopeasset.tabular.glossary import Glossary
from slopeasset.tabular.headers import Match
from slopeasset.tabular.mapping import KEPT_MARK, Mapper, with_whole_headers
from slopeasset.tabular.options import Meanings, Options
from slopeasset.tabular.readers.finder import find_sheet, with_given_headers
from slopeasset.tabular.readers.sheet import Sheet, cell_text, unguarded
from slopeasset.tabular.report import MOST_EXAMPLES, Cells, MappedHeader, Problem, Report
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import Column, Interpreted, Number, Source
from slopeasset.tabular.values.kept import LONGEST_KEPT_TEXT, kept_reader
from slopeasset.tabular.values.numbers import Ambiguous, Marks
from slopeasset.tabular.values.positions import Degrees

ROWS_SAMPLED = 20

Progress = Callable[[float, float], None]


def read_records(
    table: Table, path: Path, options: Options | None = None, say: Callable[[str], None] = lambda line: None
) -> list[Fields]:
    """Each row's values by column name. Any error raises a ValidationError that lists them all."""
    rows = parse(table, path, options or Options())
    rows.report.sort()
    if not rows.report.allows(rows.options.skip_bad):
        raise ValidationError(rows.report.error_lines())
    if unread := [one["header"] for one in rows.report.mapping if not one["column"]]:
        message = _("These columns were not read: %(headers)s. To read one, map it (--map 'HEADER=COLUMN').")
        say(message % {"headers": ", ".join(unread)})
    return list(rows.records())


def parse(
    table: Table,
    path: Path,
    options: Options,
    progress: Progress = lambda done, total: None,
    earlier_words: Meanings | None = None,
    user: User | None = None,
) -> Rows:
    """Errors of rows and columns go in the rows' report. A file that cannot be read at all raises ValidationError."""
    sheet = find_sheet(path, options, Mapper(table, options).recognise)
    sampled = first_rows(sheet, ROWS_SAMPLED)
    options = table.recall(sheet, options, user)
    sheet = with_given_headers(sheet, options.columns)
    options = with_whole_headers(options, sheet.headers)
    sheet = table.reshape(sheet, options)
    mapper = Mapper(table, replace(options, remembered=options.remembered | sheet.meanings), earlier_words)
    report = Report(rows=len(sheet.numbers), notes=sheet.notes, encoding=sheet.origin.encoding, sheets=sheet.page_names)
    report.first_rows = sampled
    rows = Rows(sheet.numbers, replace(options, values=mapper.words), report, sheet.origin)
    matches = mapper.assign(sheet, rows)
    _refuse_overlong(sheet, rows)

    cells_of = dict(zip(sheet.headers, sheet.columns, strict=True))
    sheet.columns.clear()  # so that each column's text is freed once it is parsed
    numeric = [
        set(cells_of[header])
        for header in sheet.headers
        for match in matches[header]
        if isinstance(match.column, Number) and not isinstance(match.column, Degrees)
    ]
    marks = Marks.of(numeric, options.decimal, sheet.origin, options.usual.get("decimal", ""))
    del numeric
    whole_file = Source((), marks=marks, options=options, is_plain_text=bool(sheet.origin.separator))
    for done, header in enumerate(sheet.headers):
        progress(done, len(sheet.headers))
        cells = cells_of.pop(header)
        report.mapping.append(_described(header, matches[header], cells))
        for match in matches[header]:
            source = replace(whole_file, header=header, unit=match.unit)
            _parse_column(rows, match.column, mapper.glossary(match.column), cells, source)
        if not matches[header] and table.keeps_other_columns:
            _keep_column(rows, header, cells)
    limits.check_kept_headers(rows.extra, path.stat().st_size)
    for column in table.columns:
        if column.name in options.fill and column.name not in rows.values:
            _parse_column(
                rows, column, mapper.glossary(column), [""] * len(rows), replace(whole_file, header=column.name)
            )
        elif column.required and column.name not in rows.values:
            message = _("No header means this column. Map one (--map 'HEADER=%(name)s'). The headers are: %(headers)s.")
            rows.stop(column.name, message % {"name": column.name, "headers": ", ".join(sheet.headers)})
    if not rows.numbers:
        rows.stop("", _("The file has a header and no rows."))
    if not report.blocked:
        _keep_custom_values(rows, table)
        table.prepare(rows)
    return rows


def _keep_custom_values(rows: Rows, table: Table) -> None:
    """A custom field's checked values go among the other columns, as text that reads the same in any file."""
    rows.custom = table.custom
    for header, column in table.custom.items():
        if (values := rows.values.pop(column.name, None)) is None:
            continue
        texts, read = list(map(cell_text, values)), kept_reader(column)
        for index, original in rows.originals.pop(column.name, {}).items():
            if read(original) == (values[index], ""):
                texts[index] = original  # "about 50" says more than 50
        # An export gives the values that do not fit a column of their own.
        rows.extra[header] = [
            text or misfit for text, misfit in zip_longest(texts, rows.extra.get(header, ()), fillvalue="")
        ]


def _described(header: str, matches: list[Match], cells: list[str]) -> MappedHeader:
    name, unit = (matches[0].column.name, matches[0].unit) if matches else ("", "")
    samples = [text[:60] for text in islice(filter(None, cells), 3)]
    also = [match.column.name for match in matches[1:]]
    return {"header": header, "column": name, "also": also, "unit": unit, "samples": samples}


def first_rows(sheet: Sheet, count: int) -> dict[int, Cells]:
    """By row number, and fit to be stored: cut short, and without null characters."""
    headers = [header.replace("\0", "") for header in sheet.headers]
    return {
        number: {
            header: cells[index][:60].replace("\0", "") for header, cells in zip(headers, sheet.columns, strict=True)
        }
        for index, number in enumerate(sheet.numbers[:count])
    }


def _refuse_overlong(sheet: Sheet, rows: Rows) -> None:
    message = _("The row has more cells than the header. Put quotation marks round a cell that holds the separator.")
    for index, number in enumerate(sheet.numbers) if sheet.overlong else ():
        if number in sheet.overlong:
            rows.refuse(index, "", message, sheet.overlong[number])


def _keep_column(rows: Rows, header: str, cells: list[str]) -> None:
    texts = set(cells)
    if unfit := {text for text in texts if len(text) > LONGEST_KEPT_TEXT or "\x00" in text}:
        message = _("This is longer than %(limit)s characters, or holds a null character.")
        for index, text in enumerate(cells):
            if text in unfit:
                rows.refuse(index, header, message % {"limit": LONGEST_KEPT_TEXT}, text)
    if rows.origin.separator and any(text.startswith("'") for text in texts):
        cells = list(map(unguarded, cells))
    rows.extra[header.removeprefix(KEPT_MARK)] = cells


def _parse_column(rows: Rows, column: Column, glossary: Glossary, written: list[str], source: Source) -> None:
    name = column.name
    if filler := rows.options.fill.get(name, "").strip():
        written = [text or filler for text in written]
    meanings = glossary.found_in(written)
    cells = [meanings.get(text, text) for text in written] if meanings else written
    rows.headers[name] = source.header
    if (values := column.read_all(cells, source)) is not None:
        rows.values[name] = values
        rows.report.words += glossary.listing(written, meanings, ()) if meanings else []
        return
    value_of: dict[str, object] = dict.fromkeys(cells)
    value_of.pop("", None)
    errors: dict[str, str] = {}
    text = ""
    try:
        parser, longest = column.parser(replace(source, texts=value_of.keys())), column.longest
        for text in value_of:
            try:
                if len(text) > longest:
                    raise ValidationError(_("This is longer than %(limit)s characters.") % {"limit": longest})
                value_of[text] = parser(text)
            except Ambiguous:
                raise
            except ValidationError as error:
                errors[text] = error.messages[0]
    except Ambiguous as doubt:
        row = rows.numbers[cells.index(text)] if text else None
        rows.report.add(Problem(row, source.header, text, doubt.messages[0]), blocking=True)
        rows.values[name] = [None] * len(cells)
        return

    interpreted = {text: value.value for text, value in value_of.items() if type(value) is Interpreted}
    value_of |= interpreted | {"": None}
    rows.values[name] = list(map(value_of.__getitem__, cells))
    if column.required:
        blanks = (text for text, value in value_of.items() if value is None)
        errors = dict.fromkeys(blanks, _("This must be given.")) | errors
    unknown = set(filter(glossary.is_word, errors))
    for index, text in enumerate(cells) if errors else ():
        if text in errors:
            advice = glossary.advice(written[index]) if text in unknown else ""
            rows.refuse(index, name, f"{errors[text]} {advice}".strip(), text)
    if meanings or unknown:
        rows.report.words += glossary.listing(written, meanings, unknown)
    if interpreted:
        _keep_originals(rows, column, {index: text for index, text in enumerate(written) if text in interpreted})
    if meanings:
        replaced = {index: text for index, text in enumerate(written) if text and text in meanings}
        rows.originals[name] = rows.originals.get(name, {}) | replaced


def _keep_originals(rows: Rows, column: Column, texts: dict[int, str]) -> None:
    rows.originals[column.name] = texts
    rows.report.interpreted_count += len(texts)
    first_with = {text: index for index, text in reversed(texts.items())}
    for index in sorted(first_with.values())[: MOST_EXAMPLES // 4]:
        value = column.shown(rows.values[column.name][index])
        place = {"row": rows.numbers[index], "column": rows.headers[column.name]}
        rows.report.interpreted.append(place | {"text": texts[index], "value": value})
