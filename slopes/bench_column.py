from collections.abc import Callable
from dataclasses import dataclass

from slopeasset.tabular.values.columns import NO_VALUE, Source, Text
from slopeasset.tabular.values.numbers import plain
from slopes.benches import HOW_TO_WRITE, read_benches


@dataclass(frozen=True)
class BenchesColumn(Text):
    """A ledger's benches. The text is checked, and kept as it was written."""

    def parser(self, source: Source) -> Callable[[str], str | None]:
        def parse(text: str) -> str | None:
            if plain(text) in NO_VALUE:
                return None
            read_benches(text)
            return text

        return parse

    def guide(self) -> str:
        return str(HOW_TO_WRITE)
