"""Giving each of a sheet's headers a column, by the user's word or by its name."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular.glossary import Glossary, combined
from slopeasset.tabular.headers import ALIAS, EXACT, GUESS, Match, Vocabulary, names_and_units, spelling, unit_of
from slopeasset.tabular.options import Meanings, Options
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values import units
from slopeasset.tabular.values.columns import Column, Number, Source
from slopeasset.tabular.values.numbers import Ambiguous
from slopeasset.tabular.values.positions import Shape

# An export puts this before the header of a kept column that would otherwise be read as one of ours.
KEPT_MARK = "extra:"
MAPPED, REMEMBERED = EXACT - 2, EXACT - 1


def targets(choice: str) -> dict[str, str]:
    """The columns that a header is mapped to, each with its unit if one is named."""
    parts = (target.strip().partition(":") for target in choice.split(","))
    return {name: unit for name, _colon, unit in parts if name}


class Mapper:
    def __init__(self, table: Table, options: Options, earlier_words: Meanings | None = None) -> None:
        self.table, self.options = table, options
        self.vocabulary = Vocabulary([column for column in table.columns if column not in table.custom.values()])
        self.custom = {
            spelling(str(name)): column
            for column in table.custom.values()
            for name in (*column.aliases, column.label, column.name)
        }
        self.asked_for = {
            spelling(header): table.custom.get(header.removeprefix(KEPT_MARK)) or self.custom.get(spelling(header))
            for header in options.new_fields
        }
        self.earlier_words = earlier_words or {}
        self.chosen = {
            spelling(header): (target, rank)
            for rank, mapping in ((REMEMBERED, options.remembered), (MAPPED, options.mapping))
            for header, target in mapping.items()
        }
        for name in [*targets(",".join(options.mapping.values())), *options.fill]:
            if table.column(name) is None:
                raise self._no_column(name)
        self.words = self._words_by_column()

    def _no_column(self, name: str) -> ValidationError:
        message = _("There is no column “%(name)s”. These are known: %(names)s.")
        return ValidationError(message % {"name": name, "names": ", ".join(one.name for one in self.table.columns)})

    def _words_by_column(self) -> Meanings:
        """A header's words go to each column that it feeds, unless that column is given its own."""
        by_header, by_name = [], {}
        for name, words in self.options.values.items():
            if self.table.column(name):
                by_name[name] = words
            elif matches := self.matches(name):
                by_header.append({match.column.name: words for match in matches})
            else:
                raise self._no_column(name)
        return combined(*by_header, by_name)

    def glossary(self, column: Column) -> Glossary:
        return Glossary(column, self.words.get(column.name, {}), self.earlier_words.get(column.name, {}))

    def matches(self, header: str) -> list[Match]:
        """A custom field never takes a header from one of our columns. Such a header feeds both."""
        found = self._chosen_or_ours(header)
        if asked_for := self.asked_for.get(spelling(header)):
            others = [match for match in found if match.column != asked_for]
            named_unit = next((match.unit for match in found if match.column == asked_for), unit_of(header))
            return [*others, Match(asked_for, named_unit if units.is_unit(named_unit) else "", MAPPED)]
        if spelling(header) not in self.chosen and not header.startswith(KEPT_MARK):
            return found + self._custom(header)
        return found

    def _custom(self, header: str) -> list[Match]:
        for name, unit in (*names_and_units(header), (header, "")):
            column = self.custom.get(spelling(name))
            if column and (not unit or (isinstance(column, Number) and units.is_unit(unit))):
                return [Match(column, unit, ALIAS)]
        return []

    def _chosen_or_ours(self, header: str) -> list[Match]:
        if spelling(header) in self.chosen:
            choice, rank = self.chosen[spelling(header)]
            columns = ((self.table.column(name), unit) for name, unit in targets(choice).items())
            return [Match(column, unit or unit_of(header), rank) for column, unit in columns if column]
        found = None if header.startswith(KEPT_MARK) else self.vocabulary.match(header)
        return [found] if found else []

    def is_chosen(self, header: str) -> bool:
        """Whether the user has said what it is, or that it is none of ours."""
        return spelling(header) in self.chosen

    def recognise(self, header: str) -> str | None:
        return next((match.column.name for match in self.matches(header)), None)

    def assign(self, sheet: Sheet, rows: Rows) -> dict[str, list[Match]]:
        """The columns that each header feeds. No two headers share one."""
        best: dict[str, tuple[str, Match]] = {}
        found = [
            (header, match, cells)
            for header, cells in zip(sheet.headers, sheet.columns, strict=True)
            for match in self.matches(header)
            if self._fits(match, cells)
        ]
        for header, match, cells in sorted(found, key=lambda one: (one[1].rank, not any(one[2]))):
            first, leader = best.setdefault(match.column.name, (header, match))
            if first != header and leader.rank == match.rank != GUESS and any(cells):
                message = _("“%(first)s” means %(name)s too. Map one of them (--map '%(first)s=%(name)s').")
                rows.stop(header, message % {"first": first, "name": match.column.name})
        present = set(map(spelling, sheet.headers))
        for header in self.options.mapping | self.options.new_fields:
            if spelling(header) not in present:
                message = _("The mapping names this header, but the file has only: %(headers)s.")
                rows.stop(header, message % {"headers": ", ".join(sheet.headers)})
        self._warn_of_idle_words(best.keys(), rows)
        return {header: [match for fed_by, match in best.values() if fed_by == header] for header in sheet.headers}

    def _warn_of_idle_words(self, fed: Collection[str], rows: Rows) -> None:
        message = _("No header is read as %(name)s, so its words were not used. Map one (--map 'HEADER=%(name)s').")
        for name in self.words:
            if name not in fed and name not in self.options.fill:
                rows.report.warn(message % {"name": name})

    def _fits(self, match: Match, cells: list[str]) -> bool:
        if isinstance(match.column, Shape) and match.rank == ALIAS:
            # A spreadsheet's "geometry" is often in another notation, and is then kept as it is.
            return next(filter(None, cells), "{").startswith("{")
        if match.rank != GUESS:
            return True
        samples = list(islice(filter(None, dict.fromkeys(cells) if match.column.is_guess else cells), 20))
        readable = len(meanings := self.glossary(match.column).found_in(samples))
        for text in (text for text in samples if text not in meanings):
            try:
                match.column.parser(Source([text], options=self.options))(text[: match.column.longest])
                readable += 1
            except ValidationError as error:
                readable += isinstance(error, Ambiguous)
        return readable >= len(samples) / (1 if match.column.is_guess else 2)


def with_whole_headers(options: Options, headers: list[str]) -> Options:
    """A mapping may name a header without its unit: `Level` for `Level (ft)`, or `Rain` for `Rain, mm (LGR S/N: 1)`."""

    def whole(given: str) -> str:
        starts = (f"{spelling(given)}(", f"{spelling(given)},")
        longer = [header for header in headers if spelling(header).startswith(starts)]
        return longer[0] if len(longer) == 1 and spelling(given) not in map(spelling, headers) else given

    return replace(options, mapping={whole(header): target for header, target in options.mapping.items()})
