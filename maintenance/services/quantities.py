"""How much draining, cutting back, unloading or anchoring would bring a slope to its required factor."""

import hashlib
import math
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from maintenance.models import Sizing
from scoring.engine.stability import works
from scoring.engine.stability.section import Section, with_water_level
from scoring.services.rules import rule_set_in_use
from scoring.verdicts.factors import ESSENTIAL, section_of
from scoring.verdicts.facts import NO_EVIDENCE, SlopeFacts, read_evidence, read_slopes
from slopeasset.common import bulk

DRAIN, CUT_BACK, UNLOAD, ANCHOR = REMEDIES = ("drain", "cut_back", "unload", "anchor")
# What is taken to be buildable. The solver's own answers go down to a dry, flat or vanished slope.
LEAST_SHARE_OF_RU = 0.5
FLATTEST_ANGLE = 15.0
LEAST_SHARE_OF_HEIGHT = 0.5
HALVINGS = 7  # leaves a cut at most 1/128 of its range larger than it need be
BATCH = 1000
ANGLE, HEIGHT, RU = 3, 4, 5  # columns of the six parameters


class TooSlow(ValidationError):
    def __init__(self, left: int) -> None:
        text = _("The solver is still sizing measures. Slopes left to do: %(count)s. Try again shortly.")
        super().__init__(text % {"count": left})


@dataclass
class Shortfall:
    slope: SlopeFacts
    section: Section
    is_plain: bool  # described by its six parameters alone
    may_drain: bool  # its water is known, not assumed
    required: float
    seismic_required: float
    inputs: str
    per_metre: dict[str, float | None]


def sizes_of(slope_ids: Collection[int], priced: set[str], seconds: float) -> dict[int, dict[str, float]]:
    """For each slope, the quantity per metre run of each remedy that would be enough by itself."""
    stop_at = time.monotonic() + seconds
    cases = list(_cases(slope_ids))
    plain = [case for case in cases if case.is_plain and not case.per_metre]
    for done in range(0, len(plain), BATCH):
        if done and time.monotonic() > stop_at:
            raise TooSlow(len(plain) - done)
        _size_plain(plain[done : done + BATCH])
        _store(plain[done : done + BATCH])
    slow = [case for case in cases if not case.per_metre or _wants_anchors(case, priced)]
    for done, case in enumerate(slow):
        if done and time.monotonic() > stop_at:
            raise TooSlow(len(slow) - done)
        _size_section(case, priced)
        _store([case])
    return {case.slope.id: {need: size for need, size in case.per_metre.items() if size} for case in cases}


def _cases(slope_ids: Collection[int]) -> Iterator[Shortfall]:
    if not slope_ids:
        return
    rules, evidence = rule_set_in_use(), read_evidence(slope_ids)
    rows = Sizing.objects.filter(slope__in=bulk.among(slope_ids)).values_list("slope", "inputs", "per_metre")
    stored = {(slope_id, inputs): per_metre for slope_id, inputs, per_metre in rows}
    for slope in read_slopes(slope_ids):
        known = evidence.get(slope.id, NO_EVIDENCE)
        if (section := section_of(slope, known, rules)) is None:
            continue
        if (level := known.conditions.water_level) is not None:
            section = with_water_level(section, level)
        is_plain, safety_class = known.section is None and level is None, slope.safety_class or 1
        facts = (
            section,
            is_plain,
            not is_plain or slope.ru is not None,
            rules.required_fos(safety_class, bool(slope.temporary)),
            rules.required_seismic_fos(safety_class),
        )
        inputs = hashlib.blake2b(repr(facts).encode(), digest_size=20).hexdigest()
        yield Shortfall(slope, *facts, inputs, stored.get((slope.id, inputs), {}))


def _store(cases: list[Shortfall]) -> None:
    rows = [(case.slope.id, case.inputs, bulk.as_json(case.per_metre)) for case in cases]
    bulk.upsert(Sizing, ("slope_id", "inputs", "per_metre"), rows, ["slope_id"])


def _wants_anchors(case: Shortfall, priced: set[str]) -> bool:
    """Anchors take many times longer to size than the rest, so they are tried only where nothing priced serves."""
    return ANCHOR in priced and ANCHOR not in case.per_metre and not any(map(case.per_metre.get, priced))


def _size_section(case: Shortfall, priced: set[str]) -> None:
    from scoring.engine.stability.remedies import remedies

    section, found = case.section, remedies(case.section, case.required, case.seismic_required)
    if not case.per_metre:
        case.per_metre = dict.fromkeys((DRAIN, CUT_BACK, UNLOAD))
        if not found.needed:
            return
        # A water table has no ratio of its own. That of ground full of water is about a half.
        wettest = 0.5 if section.water_table else max(layer.ru for layer in section.layers)
        if found.ru is not None and found.ru >= LEAST_SHARE_OF_RU * wettest:
            case.per_metre[DRAIN] = _face_length(section)
        if found.angle is not None and found.angle >= FLATTEST_ANGLE:
            case.per_metre[CUT_BACK] = works.earth_removed(section, works.cut_back(section, found.angle))
        if found.height is not None and found.height >= LEAST_SHARE_OF_HEIGHT * section.height:
            case.per_metre[UNLOAD] = works.earth_removed(section, works.unloaded(section, found.height))
    if _wants_anchors(case, priced):
        case.per_metre[ANCHOR] = found.anchor_force


def _face_length(section: Section) -> float:
    return sum(math.dist(a, b) for a, b in pairwise(section.ground) if a[1] != b[1])


def _size_plain(cases: list[Shortfall]) -> None:
    """Drains and cuts for many six-parameter slopes at once, many times faster than `_size_section` would find them.

    Unloading is left out: behind such a slope the ground runs on without end, so its top has no volume.
    """
    from scoring.engine.stability.solver import simple_fos

    table = np.array([[*(getattr(one.slope, name) for name in ESSENTIAL), one.section.layers[0].ru] for one in cases])
    kh, depth, required, seismic_required = np.array(
        [(one.section.kh, -one.section.base_level, one.required, one.seismic_required) for one in cases]
    ).T

    def is_enough(column: int, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        trial = table[rows]
        trial[:, column] = values
        enough = simple_fos(trial, None, depth[rows]) >= required[rows]
        shaken = enough & (kh[rows] > 0)
        if len(also := rows[shaken]):
            enough[shaken] = simple_fos(trial[shaken], kh[also], depth[also]) >= seismic_required[also]
        return enough

    def just_enough(column: int, utmost: np.ndarray, halvings: int) -> np.ndarray:
        rows = np.flatnonzero(utmost < table[:, column])
        rows = rows[is_enough(column, utmost[rows], rows)]
        enough, short = utmost[rows], table[rows, column]
        for _halving in range(halvings):
            middle = (enough + short) / 2
            passes = is_enough(column, middle, rows)
            enough, short = np.where(passes, middle, enough), np.where(passes, short, middle)
        found = np.full(len(table), np.nan)
        found[rows] = enough
        return found

    height = table[:, HEIGHT]
    run = height / np.tan(np.radians(table[:, ANGLE]))
    drained = just_enough(RU, LEAST_SHARE_OF_RU * table[:, RU], 0)
    angle = just_enough(ANGLE, np.full(len(table), FLATTEST_ANGLE), HALVINGS)
    sizes = {
        DRAIN: np.where(np.isnan(drained) | [not one.may_drain for one in cases], np.nan, np.hypot(run, height)),
        CUT_BACK: height * (height / np.tan(np.radians(angle)) - run) / 2,
    }
    for row, case in enumerate(cases):
        case.per_metre = {need: None if math.isnan(size[row]) else float(size[row]) for need, size in sizes.items()}
