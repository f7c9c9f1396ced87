"""Giving each of a sheet's headers a column, by the user's word or by its name."""

from itertools import islice

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular.headers import ALIAS, EXACT, GUESS, Match, Vocabulary, key, unit_of
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import Source
from slopeasset.tabular.values.numbers import Ambiguous, plain
from slopeasset.tabular.values.positions import Shape

# An export puts this before the header of a kept column that would otherwise be read as one of ours.
KEPT_MARK = "extra:"
MAPPED, REMEMBERED = EXACT - 2, EXACT - 1


class Mapper:
    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options, self.vocabulary = table, options, Vocabulary(table.columns)
        self.chosen = {
            _spelling(header): (target, rank)
            for rank, mapping in ((REMEMBERED, options.remembered), (MAPPED, options.mapping))
            for header, target in mapping.items()
        }
        for name in [*(target.partition(":")[0] for target in options.mapping.values() if target), *options.fill]:
            if table.column(name) is None:
                message = _("There is no column “%(name)s”. These are known: %(names)s.")
                raise ValidationError(message % {"name": name, "names": ", ".join(one.name for one in table.columns)})

    def match(self, header: str) -> Match | None:
        if choice := self.chosen.get(_spelling(header)):
            name, _colon, unit = choice[0].partition(":")
            column = self.table.column(name)
            return Match(column, unit or unit_of(header), choice[1]) if column else None
        return None if header.startswith(KEPT_MARK) else self.vocabulary.match(header)

    def recognise(self, header: str) -> str | None:
        return found.column.name if (found := self.match(header)) else None

    def assign(self, sheet: Sheet, rows: Rows) -> dict[str, Match]:
        """The match of each header that has one. No two share a column."""
        best: dict[str, tuple[str, Match]] = {}
        pairs = [
            (header, self.match(header), cells) for header, cells in zip(sheet.headers, sheet.columns, strict=True)
        ]
        found = [(header, match, cells) for header, match, cells in pairs if match and self._fits(match, cells)]
        for header, match, cells in sorted(found, key=lambda one: (one[1].rank, not any(one[2]))):
            first, leader = best.setdefault(match.column.name, (header, match))
            if first != header and leader.rank == match.rank != GUESS and any(cells):
                message = _("“%(first)s” means %(name)s too. Map one of them (--map '%(first)s=%(name)s').")
                rows.stop(header, message % {"first": first, "name": match.column.name})
        present = set(map(_spelling, sheet.headers))
        for header in self.options.mapping:
            if _spelling(header) not in present:
                message = _("The mapping names this header, but the file has only: %(headers)s.")
                rows.stop(header, message % {"headers": ", ".join(sheet.headers)})
        return dict(best.values())

    def _fits(self, match: Match, cells: list[str]) -> bool:
        if isinstance(match.column, Shape) and match.rank == ALIAS:
            # A spreadsheet's "geometry" is often in another notation, and is then kept as it is.
            return next(filter(None, cells), "{").startswith("{")
        if match.rank != GUESS:
            return True
        samples = list(islice(filter(None, dict.fromkeys(cells) if match.column.is_guess else cells), 20))
        readable = 0
        for text in samples:
            try:
                match.column.parser(Source([text], options=self.options))(text[: match.column.longest])
                readable += 1
            except ValidationError as error:
                readable += isinstance(error, Ambiguous)
        return readable >= len(samples) / (1 if match.column.is_guess else 2)


def _spelling(header: str) -> str:
    return "".join(plain(header).split()) if key(header) else header
