"""A cut's benches as a ledger writes them, from the toe up: `8@1:0.75/8@1:1`."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slopeasset.tabular.values.numbers import Marks, plain, read_measure
from slopes import quantities

HOW_TO_WRITE = gettext_lazy("Write each bench as height@face, from the toe up, such as 8@1:0.75/8@45°.")
MOST_BENCHES = 30
BENCH_HEIGHT = replace(quantities.HEIGHT, high=500)
FLATTEST_BARE_ANGLE = 5  # a smaller number with no ° is more likely the n of 1:n
# A comma always parts two benches. So does a space, where a face is followed by the next bench's height.
BETWEEN = re.compile(r"[/;,、|+\n]|(?<=[\d°度vh])\s+(?=(?:\d+\s*[x×*]\s*)?[\d.]+\s*(?:m|米|ft)?\s*@)")
BENCH = re.compile(r"(?:([1-9]\d?)\s*[x×*])?([^@]+)@([^@]+)")


class Bench(NamedTuple):
    height: float
    angle: float  # of its face, in degrees

    @property
    def run(self) -> float:
        return self.height * math.tan(math.radians(90 - self.angle))


@lru_cache(maxsize=10_000)
def read_benches(text: str) -> tuple[Bench, ...]:
    """Raises ValidationError, which names the bench at fault. `3x8@1:1` is three benches alike."""
    benches: list[Bench] = []
    for part in filter(None, map(str.strip, BETWEEN.split(plain(text)))):
        if not (found := BENCH.fullmatch(part)):
            raise ValidationError(HOW_TO_WRITE)
        times, height, face = found.groups()
        benches += [read_bench(height, face, len(benches) + 1)] * int(times or 1)
    if not benches:
        raise ValidationError(HOW_TO_WRITE)
    if len(benches) > MOST_BENCHES or height_of(benches) > quantities.HEIGHT.high:
        limits = {"most": MOST_BENCHES, "height": quantities.HEIGHT.high}
        raise ValidationError(_("Give at most %(most)s benches, and %(height)s m in all.") % limits)
    return tuple(benches)


def read_bench(height: str, face: str, number: int) -> Bench:
    try:
        metres, _interpreted = read_measure(height, BENCH_HEIGHT, "m", Marks())
        if re.fullmatch(r"\d*\.?\d+", plain(face)) and float(plain(face)) < FLATTEST_BARE_ANGLE:
            raise ValidationError(_("Write a gradient as 1:n (rise to run), or with letters, as 2H:1V."))
        angle, _interpreted = read_measure(face, quantities.SLOPE_ANGLE, "°", Marks())
    except ValidationError as refusal:
        words = {"number": number, "reason": refusal.messages[0]}
        raise ValidationError(_("Bench %(number)s: %(reason)s") % words) from refusal
    return Bench(metres, angle)


def validate_benches(text: str) -> None:
    read_benches(text)


def readable_benches(text: str) -> tuple[Bench, ...]:
    """Empty for a blank, and for text that cannot be read, which scoring reports by itself."""
    try:
        return read_benches(text) if text else ()
    except ValidationError:
        return ()


def height_of(benches: Sequence[Bench]) -> float:
    return round(sum(bench.height for bench in benches), 6)


def overall_angle(benches: Sequence[Bench], berm_width: float | None) -> float:
    """From the toe to the crest. A berm width that is not known is taken at its worst, which is none."""
    run = sum(bench.run for bench in benches) + (berm_width or 0) * (len(benches) - 1)
    return round(math.degrees(math.atan2(height_of(benches), run)), 6)
