"""Every way in which a section with joints or walls could fail, for its page, its editors and the API."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite, isnan
from typing import NamedTuple, Self

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from scoring.engine.stability.checks import Check
from scoring.engine.stability.load_cases import LoadCase
from scoring.engine.stability.method import OF_WALLS, Mechanism
from scoring.engine.stability.rock.faces import freedom_of, water_in
from scoring.engine.stability.rock.kinematics import Freedom
from scoring.engine.stability.rock.stereonet import draw_stereonet
from scoring.engine.stability.section import JointSet, Section
from scoring.engine.stability.walls.in_section import check_walls
from scoring.wording import LOAD_CASES, MECHANISMS, factor_text


class Factor(NamedTuple):
    mechanism: Mechanism
    case: LoadCase
    method: str
    fos: float
    required: float  # 0 if it is not known
    parts: tuple[int, ...]

    @classmethod
    def of(cls, check: Check) -> Self:
        found = check.analysis
        return cls(found.mechanism, check.case, found.method, found.fos, check.required, found.parts)

    @property
    def seismic(self) -> bool:
        return self.case == LoadCase.SEISMIC

    @property
    def label(self) -> str:
        name = str(MECHANISMS[self.mechanism])
        return name if self.case == LoadCase.NORMAL else f"{name} · {LOAD_CASES[self.case]}"

    @property
    def place(self) -> str:
        if self.mechanism in OF_WALLS:
            return _("Wall %(number)s") % {"number": self.parts[0]}
        return _sets(self.parts)

    @property
    def text(self) -> str:
        return "–" if isnan(self.fos) else factor_text(self.fos)

    @property
    def falls_short(self) -> bool:
        return not self.fos >= self.required


class WallFigures(NamedTuple):
    """The last two are None if the wall tips over or floats."""

    thrust: float
    eccentricity: float | None
    pressure: float | None


class JointFigures(NamedTuple):
    recorded: JointSet
    water: float  # as it is counted


@dataclass(frozen=True)
class Mechanisms:
    section: Section
    checked: list[Check]

    @property
    def factors(self) -> list[Factor]:
        return list(map(Factor.of, self.checked))

    @property
    def walls(self) -> list[WallFigures]:
        return [
            WallFigures(wall.thrust, wall.base.eccentricity, wall.pressure)
            if isfinite(wall.pressure)
            else WallFigures(wall.thrust, None, None)
            for wall in check_walls(self.section)
        ]

    @property
    def joints(self) -> list[JointFigures]:
        return [JointFigures(each, water_in(each, self.section)) for each in self.section.joints]

    @cached_property
    def freedom(self) -> Freedom:
        return freedom_of(self.section)

    @property
    def toppling(self) -> list[int]:
        return self.freedom.toppling

    @property
    def checks(self) -> list[tuple[str, str]]:
        """Each check of the stereonet, with the sets that fail it."""
        return [
            (_("A slab can slide"), _(", ").join(_sets((number,)) for number in self.freedom.planar)),
            (_("A wedge can slide"), _(", ").join(map(_sets, self.freedom.wedge))),
            (_("Columns can topple"), _(", ").join(_sets((number,)) for number in self.freedom.toppling)),
        ]

    @property
    def stereonet(self) -> SafeString | None:
        return mark_safe(draw_stereonet(self.section, _)) if self.section.joints else None  # its text is escaped


def _sets(numbers: tuple[int, ...]) -> str:
    return " + ".join(f"J{number}" for number in numbers)
