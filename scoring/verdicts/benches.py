"""A slope's benches beside the height and angle in its register. Where the two disagree, the worse counts."""

from collections.abc import Mapping

from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.state import SlopeFacts
from slopeasset.common.types import Json
from slopes.benches import height_of, overall_angle, readable_benches

# A ledger rounds its figures by up to this much, in metres or degrees.
ROUNDING = {"height": 0.05, "slope_angle": 0.5}


def shape_by_benches(slope: SlopeFacts) -> dict[str, float]:
    """Their height and overall angle, under the register's names. Empty if there are none."""
    if not (benches := readable_benches(slope.benches)):
        return {}
    return {"height": height_of(benches), "slope_angle": overall_angle(benches, slope.berm_width)}


def at_its_worst(slope: SlopeFacts) -> SlopeFacts:
    """The slope with the greater height and angle of its register's and its benches'."""
    if not slope.benches or not (shape := shape_by_benches(slope)):
        return slope
    return slope._replace(
        height=max(shape["height"], slope.height or 0), slope_angle=max(shape["slope_angle"], slope.slope_angle or 0)
    )


def worse_than_benches(slope: SlopeFacts) -> list[str]:
    """Which of the register's own height and angle are greater than the benches'."""
    shape = shape_by_benches(slope)
    return [name for name in shape if (getattr(slope, name) or 0) > shape[name] + ROUNDING[name]]


def notes_on_benches(slope: SlopeFacts) -> list[Reason]:
    if not (shape := shape_by_benches(slope)):
        return []
    given = {name: value for name in shape if (value := getattr(slope, name)) is not None}
    differing = [name for name, value in given.items() if abs(value - shape[name]) > ROUNDING[name]]
    note = Reason(Code.BENCHES, {"height": shape["height"], "angle": round(shape["slope_angle"], 1)})
    notes = [Reason(Code.BENCHES_DISAGREE, {**note.values, "fields": differing}) if differing else note]
    if slope.berm_width is None and len(readable_benches(slope.benches)) > 1:
        notes.append(Reason(Code.BERMS_ASSUMED))
    return notes


def benches_are_worse(present: str, earlier: str) -> bool:
    now, before = readable_benches(present), readable_benches(earlier)
    if not now or len(now) > len(before) or overall_angle(now, 0) > overall_angle(before, 0):
        return True
    return any(new.height > old.height or new.angle > old.angle for new, old in zip(now, before, strict=False))


def benches_exceed(present: Mapping[str, Json], earlier: Mapping[str, Json]) -> bool:
    """Whether benches that are new to the register are higher or steeper than it had said."""
    width = present["berm_width"]
    facts = SlopeFacts("", benches=str(present["benches"]), berm_width=width if isinstance(width, float) else None)
    return any(
        isinstance(before := earlier.get(name), int | float) and now > before + ROUNDING[name]
        for name, now in shape_by_benches(facts).items()
    )
