"""The one entry to the methods of analysis."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from scoring.engine.progress import check_time
from scoring.engine.stability import bishop, interslice, solver

# A slope of one soil and one face is Bishop's alone, and he takes them in batches.
from scoring.engine.stability.bishop import simple_fos
from scoring.engine.stability.method import Analysis, Mechanism, Method
from scoring.engine.stability.rock import section_slabs, section_wedges
from scoring.engine.stability.section import METHOD_NAMES, Section
from scoring.engine.stability.section_transfer import TransferMethod, fos_on
from scoring.engine.stability.transfer import FORMS
from scoring.engine.stability.walls import in_section
from scoring.engine.stability.walls.layers import built_in

__all__ = ["analyse", "by_each_method", "by_mechanism", "critical_slip", "simple_fos", "warm_up"]

# To these a wall is part of the ground: a heavy layer that no slip cuts.
SLIP_METHODS: tuple[Method, ...] = (
    bishop,
    interslice.SPENCER,
    interslice.MORGENSTERN_PRICE,
    interslice.JANBU,
    interslice.JANBU_CORRECTED,
    TransferMethod("transfer_implicit", beside_spencer=True),
    TransferMethod("transfer_explicit"),
)
JOINT_AND_WALL_METHODS: tuple[Method, ...] = (section_slabs, section_wedges, *in_section.METHODS)
METHODS: tuple[Method, ...] = (*SLIP_METHODS, *JOINT_AND_WALL_METHODS)


def analyse(section: Section, seismic: bool = False) -> Analysis:
    """The lowest factor of the methods that apply. A failed search governs, so that no other result hides it."""
    return _lowest(_results(section, seismic, METHODS))


def by_mechanism(
    section: Section, seismic: bool = False, methods: tuple[Method, ...] = METHODS
) -> dict[Mechanism, Analysis]:
    """The lowest factor of each way in which the section can fail."""
    found = _results(section, seismic, methods)
    mechanisms = dict.fromkeys(each.mechanism for each in found)
    return {mechanism: _lowest(each for each in found if each.mechanism == mechanism) for mechanism in mechanisms}


def critical_slip(section: Section, seismic: bool = False) -> Analysis:
    """The worst slip through the ground, which is what a drawing shows."""
    return _lowest(_results(section, seismic, SLIP_METHODS))


def by_each_method(section: Section, seismic: bool = False) -> dict[str, float]:
    """The factor by each method that applies. A section that names a method is solved by all the others too."""
    found = {each.method: each.fos for each in _results(section, seismic, METHODS)}
    if section.method:
        is_bent = section.polyline or section.searches_polylines
        for name in (name for name in METHOD_NAMES if name not in FORMS and not (is_bent and name == bishop.NAME)):
            found[name] = critical_slip(replace(section, method=name), seismic).fos
    if (slip := critical_slip(section, seismic).slip) and slip.polyline:
        found |= {form: fos_on(section, slip, seismic, form) for form in FORMS}
    return found


def _results(section: Section, seismic: bool, methods: tuple[Method, ...]) -> list[Analysis]:
    """A mechanism that nothing drives, or that the joints do not leave free, has no result."""
    check_time()
    ground = built_in(replace(section, joints=(), face_direction=None))
    tasks = ((method, ground if method in SLIP_METHODS else section) for method in methods)
    found = (_solve(method, seen, seismic) for method, seen in tasks if method.applies(seen))
    return [each for each in found if each.fos != math.inf or each.mechanism == Mechanism.SLIP]


@lru_cache(maxsize=1024)
def _solve(method: Method, section: Section, seismic: bool) -> Analysis:
    return method.solve(section, seismic)


def _lowest(found: Iterable[Analysis]) -> Analysis:
    return min(found, key=lambda analysis: -math.inf if math.isnan(analysis.fos) else analysis.fos)


def warm_up(general: bool = True) -> None:
    """Compile the solvers, or load them from the cache, so that no request has to wait for them."""
    bishop.warm_up()
    if general:
        solver.warm_up()
