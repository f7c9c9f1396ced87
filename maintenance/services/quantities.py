"""The quantities of each remedy that would bring a slope to its required factors."""

import math
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.choices import Need
from maintenance.models import Sizing
from maintenance.signals import sizing_left
from scoring.engine.progress import OutOfTime, time_limit
from scoring.engine.stability import works
from scoring.engine.stability.load_cases import NORMAL_SLIP, LoadCase, Required, Way
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.section import Section, with_water_level
from scoring.engine.stability.solutions import digest_of
from scoring.services.rules import rule_set_in_use, stability_rules
from scoring.services.state import load_state
from scoring.verdicts.required import demand_of
from scoring.verdicts.sections import ESSENTIAL, section_of, shape_of
from scoring.verdicts.stability import has_wall
from scoring.verdicts.state import SlopeFacts
from slopeasset.common import bulk

REMEDIES = (Need.DRAIN, Need.CUT_BACK, Need.UNLOAD, Need.ANCHOR, Need.PILE, Need.BOLT)
# What is taken to be buildable. The solver's own answers go down to a dry, flat or vanished slope.
LEAST_SHARE_OF_RU = 0.5
FLATTEST_ANGLE = 15.0
LEAST_SHARE_OF_HEIGHT = 0.5
RU_OF_WATER_TABLE = 0.5  # of ground that is full of water
BUILDABLE = (LEAST_SHARE_OF_RU, FLATTEST_ANGLE, LEAST_SHARE_OF_HEIGHT, RU_OF_WATER_TABLE)
BATCH = 1000
SECONDS_A_SLOPE = 2.0  # in a request. A slower slope is left to the background task
SECONDS_A_TURN = 10.0  # in that task, which then queues again behind scoring. The solver remembers its trials
SECONDS_LEFT_TO_TASK = 3600  # before a request tries such a slope again


class TooSlow(ValidationError):
    def __init__(self, left: int) -> None:
        text = _("The solver is still sizing measures. Slopes left to do: %(count)s. Try again shortly.")
        super().__init__(text % {"count": left})


@dataclass
class Shortfall:
    section: Section
    is_simple: bool  # described by its six parameters alone
    may_drain: bool  # its water is known, not assumed
    with_slips: bool
    required: Required
    slope: SlopeFacts
    per_metre: dict[str, float | None] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        return digest_of(
            self.section,
            self.is_simple,
            self.may_drain,
            self.with_slips,
            [*self.required.values()],
            has_wall(self.slope),
            BUILDABLE,
        )

    @property
    def least_ru(self) -> float:
        return LEAST_SHARE_OF_RU * works.wettest_ru(self.section, RU_OF_WATER_TABLE)

    def measure(self, ru: float | None, angle: float | None, height: float | None) -> None:
        """Turn the remedies that can be built into quantities."""
        section = self.section
        self.per_metre = dict.fromkeys((Need.DRAIN.value, Need.CUT_BACK.value, Need.UNLOAD.value))
        if self.may_drain and ru is not None and ru >= self.least_ru:
            self.per_metre[Need.DRAIN] = sum(math.dist(a, b) for a, b in pairwise(section.ground) if a[1] != b[1])
        if has_wall(self.slope) and not section.walls:
            return  # earthworks would dig away a wall that the solver cannot tell from the soil
        if angle is not None and angle >= FLATTEST_ANGLE:
            self.per_metre[Need.CUT_BACK] = works.earth_removed(section, works.cut_back(section, angle))
        if height is not None and height >= LEAST_SHARE_OF_HEIGHT * section.height:
            self.per_metre[Need.UNLOAD] = works.earth_removed(section, works.unloaded(section, height))

    def supports_to_size(self, priced: set[str]) -> list[str]:
        """Anchors and piles take many times longer to size than the rest, so they wait until nothing priced serves."""
        slow = [Need.ANCHOR.value, Need.PILE.value]
        wanted = [Need.BOLT.value] if self.section.joints else []
        if not any(self.per_metre.get(need) for need in priced.difference(slow)):
            wanted += slow
        return [need for need in wanted if need in priced and need not in self.per_metre]


def sizes_of(
    slope_ids: Collection[int], priced: set[str], seconds: float, in_request: bool = True
) -> dict[int, dict[str, float]]:
    """For each slope, the quantity per metre run of each remedy that would be enough by itself."""
    stop_at = time.monotonic() + seconds
    shortfalls = list(_shortfalls(slope_ids)) if slope_ids else []
    simple = [one for one in shortfalls if one.is_simple and not one.per_metre]
    for done in range(0, len(simple), BATCH):
        if done and time.monotonic() > stop_at:
            raise TooSlow(len(simple) - done)
        _size_simple(simple[done : done + BATCH])
    slow = [one for one in shortfalls if not one.per_metre or one.supports_to_size(priced)]
    most = math.inf if seconds == math.inf else SECONDS_A_SLOPE if in_request else SECONDS_A_TURN
    for done, shortfall in enumerate(slow):
        if done and time.monotonic() > stop_at:
            raise TooSlow(len(slow) - done)
        # Otherwise each view of its page would wait, and queue the task once more, ahead of scoring and people's jobs.
        left_to_task = f"sizing:{shortfall.slope.id}:{shortfall.digest}"
        if in_request and seconds < math.inf and cache.get(left_to_task):
            raise TooSlow(len(slow) - done)
        try:
            with time_limit(most):
                _size_section(shortfall, priced)
        except OutOfTime as error:
            cache.set(left_to_task, True, SECONDS_LEFT_TO_TASK)
            sizing_left.send(sender=None, slope_ids=[one.slope.id for one in slow[done : done + BATCH]])
            raise TooSlow(len(slow) - done) from error
    return {one.slope.id: {need: size for need, size in one.per_metre.items() if size} for one in shortfalls}


def _shortfalls(slope_ids: Collection[int]) -> Iterator[Shortfall]:
    rules = stability_rules(rule_set_in_use())
    rows = Sizing.objects.filter(slope__in=bulk.among(slope_ids)).values_list("slope", "inputs", "per_metre")
    stored = {(slope_id, digest): per_metre for slope_id, digest, per_metre in rows}
    for state in load_state(slope_ids, timezone.localdate()):
        whole = section_of(state, rules)
        if (section := whole or (shape_of(state, rules) if state.joint_survey else None)) is None:
            continue
        if state.water_level is not None:
            section = with_water_level(section, state.water_level)
        slope, is_simple = state.slope, state.section is None and state.water_level is None and not section.joints
        may_drain = not is_simple or slope.ru is not None
        is_simple = is_simple and not slope.benches and not section.storm_inputs
        found = Shortfall(section, is_simple, may_drain, whole is not None, rules.required.of(demand_of(state)), slope)
        found.per_metre = stored.get((slope.id, found.digest), {})
        yield found


def _size_section(shortfall: Shortfall, priced: set[str]) -> None:
    from scoring.engine.stability.remedies import Remedies

    found = Remedies(shortfall.section, shortfall.required, shortfall.with_slips)
    if not shortfall.per_metre:
        shortfall.measure(found.ru if found.needed else None, found.angle, found.height)
        _store([shortfall])
    for need in shortfall.supports_to_size(priced):
        shortfall.per_metre[need] = getattr(found, f"{need}_force")
        _store([shortfall])


def _size_simple(shortfalls: list[Shortfall]) -> None:
    """Unloading is left out: behind such a slope the ground runs on without end, so its top has no volume."""
    from scoring.engine.stability.remedies import SimpleRemedies

    parameters = {name: np.array([getattr(one.slope, name) for one in shortfalls]) for name in ESSENTIAL}
    found = SimpleRemedies(
        parameters | {"ru": np.array([one.section.layers[0].ru for one in shortfalls])},
        kh=np.array([one.section.kh for one in shortfalls]),
        firm_base_depth=np.array([-one.section.base_level for one in shortfalls]),
        required=np.array([one.required[NORMAL_SLIP] for one in shortfalls]),
        seismic_required=np.array([one.required[Way(Mechanism.SLIP, LoadCase.SEISMIC)] for one in shortfalls]),
    )
    ratios, angles = found.ru(np.array([one.least_ru for one in shortfalls])), found.angle(FLATTEST_ANGLE)
    for shortfall, ru, angle in zip(shortfalls, ratios.tolist(), angles.tolist(), strict=True):
        shortfall.measure(ru, angle, None)
    _store(shortfalls)


def _store(shortfalls: list[Shortfall]) -> None:
    rows = [(one.slope.id, one.digest, bulk.as_json(one.per_metre)) for one in shortfalls]
    bulk.upsert(Sizing, ("slope_id", "inputs", "per_metre"), rows, ["slope_id"])
