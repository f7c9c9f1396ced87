"""Whether a slope's register is worse now than when an engineer vouched for it."""

from collections.abc import Callable, Mapping
from operator import gt, lt, ne
from typing import NamedTuple

from scoring.engine.stability.load_cases import IN_STORM
from scoring.verdicts.benches import benches_are_worse, benches_exceed
from slopeasset.common.types import Json

# Each compares the present value with the earlier one. Unit weight can harm either way: it loads the slope, and it
# holds the soil down against water.
IS_WORSE: dict[str, Callable[..., bool]] = {
    **dict.fromkeys(("cohesion", "friction_angle", "softened_cohesion", "softened_friction_angle"), lt),
    **dict.fromkeys(("height", "slope_angle", "ru", "kh", "firm_base_depth", "weathered_depth", "free_swell"), gt),
    **dict.fromkeys(("wall", "anchors", "drains", "safety_class", "temporary", "berm_width"), lt),
    **dict.fromkeys(("unit_weight", "material"), ne),
    **{value.stormy: gt if value.rises else lt for value in IN_STORM},
}
IS_WORSE["benches"] = benches_are_worse
# What a blank is compared as. Water or shaking that nobody had recorded is news.
BLANK_AS: dict[str, Json] = {
    **{"ru": 0, "storm_ru": 0, "kh": 0, "material": "soil", "safety_class": 1, "berm_width": 0},
    **dict.fromkeys(("wall", "anchors", "drains", "temporary"), False),
}
# What an older version vouched for had none of these.
NOT_YET_RECORDED: dict[str, Json] = {"benches": "", **{value.stormy: None for value in IN_STORM}}


class Changed(NamedTuple):
    worse: list[str]  # a value that was blanked is among them
    filled_in: list[str]  # there is nothing to compare these with: only a calculation can tell if they are bad news


def changed_since(earlier: Mapping[str, Json], present: Mapping[str, Json]) -> Changed:
    changed = Changed([], [])
    earlier = {**NOT_YET_RECORDED, **earlier}
    for name in sorted(earlier.keys() & IS_WORSE.keys()):
        before, now = earlier[name], present[name]
        if before == now:
            continue
        was_blanked = now in (None, "") and before != BLANK_AS.get(name)
        before, now = (BLANK_AS.get(name) if value in (None, "") else value for value in (before, now))
        if before is None:
            is_known_worse = name == "benches" and benches_exceed(present, earlier)
            (changed.worse if is_known_worse else changed.filled_in).append(name)
        elif was_blanked or IS_WORSE[name](now, before):
            changed.worse.append(name)
    return changed
