"""The admin's forms: the upload, and the mapping and options under its preview."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from slopeasset.common.types import Context, Words
from slopeasset.tabular import limits
from slopeasset.tabular.glossary import combined
from slopeasset.tabular.mapping import targets
from slopeasset.tabular.options import MAX_DISTANCE, FieldType, Meanings, Options, split_headers
from slopeasset.tabular.readers import formats
from slopeasset.tabular.report import OwnWord, StoredReport
from slopeasset.tabular.table import Table
from slopeasset.tabular.values import units
from slopeasset.tabular.values.columns import Choice, Number, Time, column_title

WORKED_OUT = ("", _("Work it out"))
OTHER_COLUMN = _("(other column)")
NO_FURTHER_COLUMN = ("", _("and also as…"))
NEW_FIELD = "new:"  # before a type, among the columns that a header may be read as
BLANK = "-"  # a word's meaning, since an empty input says that none was chosen
SEPARATORS = {
    "comma": _("Comma"),
    "semicolon": _("Semicolon"),
    "tab": _("Tab"),
    "bar": _("Vertical bar"),
    "space": _("Spaces"),
}
DATE_ORDERS = {"dmy": _("Day/month/year"), "mdy": _("Month/day/year"), "ymd": _("Year/month/day")}
DECIMAL_MARKS = {"point": _("Point: 1.5"), "comma": _("Comma: 1,5")}
PERCENTAGES = {"whole": _("Whole: 25"), "fraction": _("Fraction: 0.25")}
RAIN = {"interval": _("The rain since the row before"), "total": _("A running total")}
REPEATS = {"add": _("Add them up: they are bucket tips"), "drop": _("Count them once: they are copies")}


class FileForm(forms.Form):
    use_required_attribute = False  # the preview's other buttons need no file

    # Unfold's script writes a chosen file's name into the nearest text box, so it must be given its own widget.
    file = forms.FileField(label=_("File"), widget=UnfoldAdminFileFieldWidget({"accept": ",".join(formats.EXTENSIONS)}))

    def clean_file(self) -> UploadedFile:
        limits.check_bytes(self.cleaned_data["file"].size, limits.MAX_FILE_BYTES)
        return self.cleaned_data["file"]


class UploadForm(FileForm):
    table = forms.ChoiceField(label=_("The file holds"))
    field_order = ["table", "file"]

    def __init__(self, tables: dict[str, Table], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["table"].choices = [(name, capfirst(table.label)) for name, table in tables.items()]  # type: ignore[attr-defined]


def _choice(label: Words, choices: Mapping[str, Words]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[WORKED_OUT, *choices.items()], required=False)


def _text(label: Words, placeholder: Words = "", longest: int = 100) -> forms.CharField:
    return forms.CharField(
        label=label, required=False, max_length=longest, widget=forms.TextInput({"placeholder": placeholder})
    )


class ListField(forms.CharField):
    """Several texts in one box."""

    def __init__(self, label: Words, placeholder: str, split: Callable[[str], list[str]], mark: str) -> None:
        super().__init__(
            label=label, required=False, max_length=2000, widget=forms.TextInput({"placeholder": placeholder})
        )
        self.split, self.mark = split, mark

    def prepare_value(self, value: str | list[str] | None) -> str | None:
        return self.mark.join(value) if isinstance(value, list) else value

    def clean(self, value: str | None) -> list[str]:
        return self.split(super().clean(value))

    def has_changed(self, initial: list[str] | None, data: str | None) -> bool:
        return self.split(data or "") != (initial or [])


def split_marks(text: str) -> list[str]:
    """A comma alone may be a decimal one, so it parts marks only before a space or a minus sign."""
    return [mark for part in re.split(r"[;；，]|,(?=[\s-])|\s(?=[-\d])", text) if (mark := part.strip())]


def reading_fields() -> dict[str, forms.Field]:
    """The options that only files of readings have."""
    return {
        "zone": _text(_("Time zone"), "UTC+8, Asia/Shanghai…"),
        "unit": _text(_("Unit of the readings"), "in, ft, 0.2mm…"),
        "missing": ListField(_("Marks for a missing reading"), "-99; 999.9", split_marks, "; "),
        "rain": _choice(_("Each rain value is"), RAIN),
        "repeats": _choice(_("Rain rows that share a time"), REPEATS),
        "depth_from": _text(_("Water depths start at level (m)")),
    }


def layout_fields() -> dict[str, forms.Field]:
    return {
        "date_order": _choice(_("Date order"), DATE_ORDERS),
        "decimal": _choice(_("Decimal mark"), DECIMAL_MARKS),
        "columns": ListField(_("Headers, if the file has none"), "A, B, …", split_headers, ", "),
    }


def choice_in_words(field: forms.Field, value: str | float | list[str]) -> str:
    shown = field.prepare_value(value)
    return f"{field.label}: {dict(getattr(field, 'choices', ())).get(shown, shown)}"


class OptionsForm(forms.Form):
    """Offers the options that bear on this table, and a choice of column for each of the file's headers."""

    def __init__(self, table: Table, options: Options, report: StoredReport, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=vars(options).copy())
        new_fields = [(NEW_FIELD + kind, _("New field: %(type)s") % {"type": kind.label}) for kind in FieldType]
        offered = new_fields if table.find_custom else []
        try:
            table = table.with_custom_fields(options)
        except ValidationError:  # the report says why, and the user chooses afresh
            options = replace(options, new_fields={})
            table = table.with_custom_fields()
        self.table, self.previous, self.headers = table, options, report.get("mapping", [])
        self.fields.update(self._option_fields(report))
        self.option_names = list(self.fields)
        ours = [*offered, *((column.name, column_title(column)) for column in table.columns)]
        columns = [("", OTHER_COLUMN), *ours]
        for position, one in enumerate(self.headers):
            self.fields[f"column_{position}"] = forms.ChoiceField(label=one["header"], choices=columns, required=False)
            self.initial[f"column_{position}"] = one["column"]
            column = table.column(one["column"])
            # One column of words may tell of several things, such as the ground and whether there is a wall.
            further = [*one.get("also", ()), *[""] * isinstance(column, Choice)]
            for number, name in enumerate(further):
                field = forms.ChoiceField(
                    label=one["header"], choices=[NO_FURTHER_COLUMN, *columns[1:]], required=False
                )
                self.fields[f"also_{position}_{number}"], self.initial[f"also_{position}_{number}"] = field, name
            if isinstance(column, Number) and (others := units.alternatives(column.quantity.unit)):
                named = targets(options.remembered.get(one["header"], "")).get(column.name, "")
                unsaid = _("%(unit)s, as read") % {"unit": units.shown(one["unit"] or column.quantity.unit)}
                choices = [("", _("As the header says") if named else unsaid), *zip(others, others, strict=True)]
                self.fields[f"unit_{position}"] = forms.ChoiceField(label=_("Unit"), choices=choices, required=False)
                self.initial[f"unit_{position}"] = named
        self.words: list[OwnWord] = report.get("words", [])
        for position, word in enumerate(self.words):
            self.fields[f"word_{position}"] = self._word_field(word)
            self.initial[f"word_{position}"] = BLANK if word["value"] == "" else word["value"] or ""
        for each in self.fields.values():
            each.widget.attrs["aria-label"] = each.label

    def _word_field(self, word: OwnWord) -> forms.Field:
        column = self.table.column(word["column"])
        if not isinstance(column, Choice):
            return _text(word["text"], column.guide() if column else "")
        ours = {str(value): column.shown(value) for value in column.spellings}
        given = {word["value"]: word["value"]} if word["value"] else {}
        choices = {"": _("Choose…"), **given, **ours, BLANK: _("Blank: not known")}
        return forms.ChoiceField(label=word["text"], choices=list(choices.items()), required=False)

    def word_rows(self) -> Iterator[Context]:
        for position, word in enumerate(self.words):
            yield {**word, "title": self._title(word["column"]), "field": self[f"word_{position}"]}

    def _title(self, name: str) -> str:
        column = self.table.column(name)
        return column_title(column) if column else name

    def _further_fields(self, position: int) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(f"also_{position}_")]

    def _option_fields(self, report: StoredReport) -> Iterator[tuple[str, forms.Field]]:
        table, layout = self.table, layout_fields()
        for column in (column for column in table.columns if column.name in table.fillable):
            self.initial[f"fill_{column.name}"] = self.previous.fill.get(column.name, "")
            yield f"fill_{column.name}", _text(_("%(column)s, for rows with none") % {"column": column_title(column)})
        if table.column("longitude"):
            yield "crs", _text(_("Coordinate system"), _("EPSG:4546, GCJ-02…"))
            yield "datum_shift", _text(_("Datum shift to WGS 84"), _("X,Y,Z in metres, or none"), longest=200)
        if table.finds_nearest:
            yield "within", forms.FloatField(label=_("Nearest slope within (m)"), min_value=0, max_value=MAX_DISTANCE)
        if table.keeps_copies:
            choices = [("", _("Keep each one")), ("drop", REPEATS["drop"])]
            yield "repeats", forms.ChoiceField(label=_("Identical rows"), choices=choices, required=False)
        if any(isinstance(column, Time) for column in table.columns):
            yield "date_order", layout["date_order"]
        if table.holds_readings:
            yield from reading_fields().items()
        if any(isinstance(column, Number) and column.quantity.unit == "%" for column in table.columns):
            yield "percent", _choice(_("Percentages"), PERCENTAGES)
        yield "decimal", layout["decimal"]
        yield "columns", layout["columns"]
        yield (
            "header_row",
            forms.IntegerField(label=_("Header row"), required=False, min_value=1, max_value=limits.MAX_ROWS),
        )
        if sheets := report.get("sheets"):
            yield "sheet", _choice(_("Sheet"), dict(zip(sheets, sheets, strict=True)))
        else:
            yield "separator", _choice(_("Separator"), SEPARATORS)
        yield "encoding", _text(_("Encoding"), report.get("encoding", ""))
        if report.get("duplicate_count"):
            yield "allow_duplicates", forms.BooleanField(label=_("Allow likely duplicates"), required=False)

    def option_rows(self) -> list[forms.BoundField]:
        return [self[name] for name in self.option_names]

    def in_words(self, options: Options) -> list[str]:
        """Each choice among these options that bears on this file."""
        words = []
        for header in (one["header"] for one in self.headers if one["header"] in options.remembered):
            columns = targets(options.remembered[header]).items()
            titles = " + ".join(self._title(name) + f" ({unit})" * bool(unit) for name, unit in columns)
            words.append(f"{header} → {titles or OTHER_COLUMN}")
        for header, wish in options.new_fields.items():
            words.append(f"{header} → " + _("New field: %(type)s") % {"type": dict(FieldType.choices).get(wish, wish)})
        for name, meanings in options.values.items():
            pairs = ", ".join(f"{text} → {value or '–'}" for text, value in meanings.items())
            words.append(f"{self._title(name)}: {pairs}")
        given = vars(options) | {f"fill_{name}": text for name, text in options.fill.items()}
        for name in self.option_names:
            if given.get(name) and given[name] != getattr(Options, name, None):
                words.append(choice_in_words(self.fields[name], given[name]))
        return words

    def mapping_rows(self) -> Iterator[Context]:
        for position, one in enumerate(self.headers):
            unit = self[f"unit_{position}"] if f"unit_{position}" in self.fields else ""
            further = self._further_fields(position)
            yield one | {"column_field": self[f"column_{position}"], "further_fields": further, "unit_field": unit}

    def options(self) -> Options:
        given = self.cleaned_data
        remembered, new_fields = dict(self.previous.remembered), dict(self.previous.new_fields)
        for position, one in enumerate(self.headers):
            column, unit = given[f"column_{position}"], given.get(f"unit_{position}", "")
            # A unit that was chosen for another column goes with that column.
            unit_changed = f"unit_{position}" in self.changed_data
            further = [given[field.name] for field in self._further_fields(position) if given[field.name]]
            if column != one["column"] or unit_changed or further != one.get("also", []):
                first = f"{column}:{unit}" if column and unit and (unit_changed or column == one["column"]) else column
                self._choose(one["header"], [name for name in (first, *further) if name], remembered, new_fields)
        fill = {name: text for name in self.table.fillable if (text := given[f"fill_{name}"])}
        plain = {one.name: given[one.name] for one in fields(Options) if one.name in given}
        mapping = {header: to for header, to in self.previous.mapping.items() if header not in remembered}
        return replace(
            self.previous,
            remembered=remembered,
            mapping=mapping,
            values=self._values(),
            fill=fill,
            new_fields=new_fields,
            **plain,
        )

    def _choose(self, header: str, chosen: list[str], remembered: dict[str, str], new_fields: dict[str, str]) -> None:
        """Note what a header is now read as: columns that are there, and perhaps a field that is to be made."""
        kinds = [name.removeprefix(NEW_FIELD) for name in chosen if name.startswith(NEW_FIELD)]
        remembered[header] = ",".join(name for name in chosen if not name.startswith(NEW_FIELD))
        draft = self.table.custom.get(header)
        if kinds:
            new_fields[header] = kinds[0]
            if not remembered[header]:
                del remembered[header]
        elif not draft or draft.name not in targets(remembered[header]):
            new_fields.pop(header, None)

    def _values(self) -> Meanings:
        changes = []
        for position, word in enumerate(self.words):
            if f"word_{position}" in self.changed_data:
                # A word that is given no meaning stands for itself, whatever it meant in earlier files.
                value = self.cleaned_data[f"word_{position}"] or word["text"]
                changes.append({word["column"]: {word["text"]: "" if value == BLANK else value}})
        return combined(self.previous.values, *changes)
