"""Finding the table in a file: its sheet, its header under any titles, and its end above any footers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular import limits
from slopeasset.tabular.headers import GROUP_MARK, REPEAT_MARK, unit_of
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.confinement import open_pages
from slopeasset.tabular.readers.sheet import Line, Origin, Page, Sheet, SheetNeeded, to_columns, unguarded
from slopeasset.tabular.values import units

ROWS_SEARCHED = 50
TOTALS = {
    spelling + colon
    for word in (
        "合计",
        "合 计",
        "总计",
        "小计",
        "平均",
        "平均值",
        "total",
        "totals",
        "subtotal",
        "grand total",
        "sum",
        "average",
    )
    for spelling in (word, word.upper(), word.title(), word.capitalize())
    for colon in ("", ":", "：")
}
REMARK = re.compile(r"(?:注|备注|说明|[制填]表人?|填报人?|[审复]核人?|notes?|source|\w+ by)\s*[:：]", re.IGNORECASE)
NUMERIC = re.compile(r"[+-]?\d[\d.,:/ T-]*")
DATE = re.compile(r"\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}(?:[日 T].*)?")

Recognise = Callable[[str], str | None]  # a header → the name of the column that it means


@dataclass
class Header:
    names: list[str]
    known: int
    origin: Origin
    body: Iterator[Line]
    is_in_file: bool = True


def find_sheet(path: Path, options: Options, recognise: Recognise) -> Sheet:
    with open_pages(path, options) as (page_names, pages):
        found = [header for page in pages if (header := _find_header(page, options, recognise))]
        if not found:
            raise ValidationError(_("The file is empty."))
        best = max(found, key=lambda header: header.known)
        rivals = [header.origin.page for header in found if header.known == best.known]
        if len(rivals) > 1:
            message = _("Several sheets could be the table. Choose one (--sheet): %(names)s.")
            raise SheetNeeded(message % {"names": ", ".join(rivals)}, rivals)
        numbers, columns = to_columns(best.body, len(best.names))
    sheet = Sheet(best.names, columns, numbers, best.origin, page_names, has_header=best.is_in_file)
    if best.origin.is_encoding_guessed:
        note = _("The text was read as %(encoding)s. If it looks wrong, name its encoding (--encoding).")
        sheet.notes.append(note % {"encoding": best.origin.encoding})
    if others := [header.origin.page for header in found if header is not best]:
        note = _("Read the sheet “%(name)s”, and not: %(others)s.")
        sheet.notes.append(note % {"name": best.origin.page, "others": ", ".join(others)})
    if best.origin.has_title:
        sheet = _without_footers(sheet)
    _name_columns(sheet)
    return sheet


def with_given_headers(sheet: Sheet, headers: list[str]) -> Sheet:
    """The sheet under the headers that the user has given, if any. A blank one marks a column that is not wanted."""
    if not headers and sheet.has_header:
        return sheet
    if len(headers) != len(sheet.columns):
        message = _("Name the file's %(count)s columns in order (--columns A,B,…). Its first row is: %(row)s")
        cause = "" if headers else _("The file has no header.")
        values = {"count": len(sheet.columns), "row": " | ".join(sheet.row(0) if sheet.numbers else ())[:200]}
        raise ValidationError(f"{cause} {message % values}".strip())
    if sheet.has_header:
        sheet.notes.append(_("These headers were replaced: %(headers)s") % {"headers": ", ".join(sheet.headers)})
    sheet = replace(sheet, headers=list(headers))
    _name_columns(sheet)
    return sheet


def _find_header(page: Page, options: Options, recognise: Recognise) -> Header | None:
    lines = page.lines
    if first := next(lines, None):
        if first[1][0].strip() == "TOA5":
            return _campbell_header(page, first[0])
        lines = chain([first], lines)
    if options.header_row and page.origin.has_title:
        lines = ((number, cells) for number, cells in lines if number >= options.header_row)
    top = [(number, [cell.strip() for cell in cells]) for number, cells in islice(lines, ROWS_SEARCHED)]
    if not top:
        return None
    numbers, rows = zip(*top, strict=True)
    limits.check_extent(len(rows), max(map(len, rows)))

    def known(cells: list[str]) -> int:
        return len({recognise(cell) for cell in cells if cell and not NUMERIC.fullmatch(cell)} - {None})

    def likeness(index: int) -> tuple[int, bool]:
        cells, count = rows[index], known(rows[index])
        # One known word proves little: a grade C is also the symbol of cohesion, and a title may say "District".
        is_wide = 2 * sum(map(bool, cells)) > widest
        return (count if count > 1 or (is_wide and not any(map(NUMERIC.fullmatch, cells))) else 0), is_wide

    widest = max(sum(map(bool, cells)) for cells in rows)
    is_fixed = options.header_row or not page.origin.has_title
    last = 0 if is_fixed else max(range(len(rows)), key=likeness)
    names = rows[last]
    origin = replace(page.origin, title="\n".join(" ".join(row) for row in rows[:last]))
    if page.origin.has_title:
        if _is_data(names, known(names), options):
            return Header([""] * max(map(len, rows[last:])), 0, origin, chain(top[last:], page.lines), is_in_file=False)
        if last + 1 < len(rows) and _continues(names, rows[last + 1], recognise):
            names, last = _joined(names, rows[last + 1]), last + 1
        elif last and numbers[last - 1] + 1 == numbers[last] and _groups(rows[last - 1], names, recognise):
            names = _joined(rows[last - 1], names)
    return Header(names, known(names), origin, chain(top[last + 1 :], page.lines))


def _campbell_header(page: Page, first_number: int) -> Header:
    """Under its first line, a TOA5 file has a line each of names, of units, and of how the logger took each value."""
    top = dict(islice(page.lines, 3))
    names, given_units = top.get(first_number + 1, []), top.get(first_number + 2, [])
    headers = [
        name if unit.strip() in ("", "TS", "RN") else f"{name} ({unit.strip()})"
        for name, unit in zip_longest(names, given_units, fillvalue="")
    ]
    body = chain((line for line in top.items() if line[0] > first_number + 3), page.lines)
    return Header(headers, len(headers), page.origin, body)


def _is_data(row: list[str], known: int, options: Options) -> bool:
    """Whether the row that is most like a header is only the first row of a file that has none."""
    cells = [cell for cell in row if cell]
    figures, dates = (
        sum(bool(NUMERIC.fullmatch(cell)) for cell in cells),
        sum(bool(DATE.fullmatch(cell)) for cell in cells),
    )
    if options.columns:
        return bool(figures) and known < 2
    # Several dates are the headers of a sheet with dates across the top.
    return not known and not options.header_row and (dates == 1 or (not dates and figures == len(cells) > 1))


def _continues(upper: list[str], lower: list[str], recognise: Recognise) -> bool:
    """Whether the row under a header is its second row, of units or of the members of groups."""
    if any(NUMERIC.fullmatch(cell) for cell in lower):
        return False
    pairs = [(above, below) for above, below in zip_longest(upper, lower, fillvalue="") if below]
    if all(units.is_unit(below.strip("[]（）")) or _same_column(above, below, recognise) for above, below in pairs):
        return lower != upper
    if not lower[0] and all(above and upper.count(above) > 1 for above, _below in pairs):
        return True  # it tells apart columns that share a header
    # Members stand under a group's empty cells, and leave empty those under a header that is no group.
    members = [(name, below) for name, below in zip(_joined(upper, lower), lower, strict=False) if GROUP_MARK in name]
    is_nested = any(not above for above, _below in pairs)
    return is_nested and any(recognise(name) or (recognise(below) and len(below) > 1) for name, below in members)


def _same_column(above: str, below: str, recognise: Recognise) -> bool:
    return above == below or (recognise(above) is not None and recognise(above) == recognise(below))


def _groups(upper: list[str], lower: list[str], recognise: Recognise) -> bool:
    """Whether the row over a header is its first row, and not a title."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    stands_alone = any(above and below in ("", above) for above, below in pairs)
    is_title = sum(map(bool, upper)) < 2 or any(re.search("[:：]", cell) or NUMERIC.fullmatch(cell) for cell in upper)
    loses_a_name = any(
        recognise(below) and not recognise(name) for name, below in zip(_joined(upper, lower), lower, strict=False)
    )
    return not is_title and (stands_alone or not loses_a_name)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        if not below or below == above:
            names.append(above)
            group = ""
        elif above and units.is_unit(unit := below.strip("()[]（）")):
            # Saying the unit twice would turn "(m) (m)" into millimetres.
            says_nothing_new = unit == "-" or units.spelling(unit) == units.spelling(unit_of(above))
            names.append(above if says_nothing_new else f"{above} ({unit})")
        else:
            names.append(f"{group}{GROUP_MARK}{below}" if group else below)
    return names


def _without_footers(sheet: Sheet) -> Sheet:
    """Leave out totals, repeats of the header and closing remarks, and say so."""
    skipped = set()
    for position, column in enumerate(sheet.columns[:3]):
        header = sheet.headers[position] if position < len(sheet.headers) else ""
        marks = (TOTALS | {header or "total"}).intersection(column)
        for index in (index for index, cell in enumerate(column) if cell in marks) if marks else ():
            row = sheet.row(index)
            is_total = column[index] != header and all(
                not cell or NUMERIC.fullmatch(cell) for cell in row[position + 1 :]
            )
            if (is_total and not any(row[:position])) or row[: len(sheet.headers)] == sheet.headers:
                skipped.add(index)
    for index in reversed(range(1, len(sheet.numbers))):
        if index not in skipped and not _is_remark(sheet, index):
            break
        skipped.add(index)
    for index in sorted(skipped)[:20]:
        note = _("Row %(row)s was taken for a header, total or footer, and left out: %(text)s")
        sheet.notes.append(note % {"row": sheet.numbers[index], "text": " ".join(filter(None, sheet.row(index)))[:80]})
    if len(skipped) > 20:
        sheet.notes.append(_("%(count)s more such rows were left out.") % {"count": len(skipped) - 20})
    return sheet.without(skipped)


def _is_remark(sheet: Sheet, index: int) -> bool:
    cells = [cell for cell in sheet.row(index) if cell]
    if REMARK.match(cells[0]) and not any(map(NUMERIC.fullmatch, cells)):
        return True
    after_gap = sheet.numbers[index] > sheet.numbers[index - 1] + 1
    under_headers = [cell for header, cell in zip(sheet.headers, sheet.row(index), strict=False) if header]
    if after_gap and len(cells) == 1 and under_headers and not any(under_headers):
        return True  # a stray cell, below the table and beside it
    # A slope may have only its code, so a lone cell must read as a sentence, under a row that is fuller.
    if len(cells) > 1 or sum(map(bool, sheet.row(0))) < 2:
        return False
    if not any(map(str.isalnum, cells[0])):
        return True
    return bool(re.search("[:：，。；]|^[#*]+ ", cells[0])) or len(cells[0].split()) > (1 if after_gap else 2)


def _name_columns(sheet: Sheet) -> None:
    """Give every column a name of its own, and drop those with neither name nor cells."""
    from xlsxwriter.utility import xl_col_to_name

    if sheet.origin.separator:
        # In plain text, a cell past the header means that a separator within a cell has shifted the row.
        for column in sheet.columns[len(sheet.headers) :]:
            sheet.overlong |= {number: cell for number, cell in zip(sheet.numbers, column, strict=True) if cell}
        del sheet.columns[len(sheet.headers) :]
    seen: Counter[str] = Counter()
    named: dict[str, list[str]] = {}
    headers = sheet.headers + [""] * (len(sheet.columns) - len(sheet.headers))
    for position, (header, column) in enumerate(zip(headers, sheet.columns, strict=True)):
        if header or any(column):
            name = " ".join(header.replace("\x00", "").split())[:200] or f"column {xl_col_to_name(position)}"
            name = unguarded(name) if sheet.origin.separator else name
            while name in named:
                seen[header] += 1
                name = f"{name.partition(REPEAT_MARK)[0]}{REPEAT_MARK}{seen[header] + 1}"
            named[name] = column
    sheet.headers, sheet.columns = list(named), list(named.values())
