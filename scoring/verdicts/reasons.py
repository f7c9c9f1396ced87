"""Why a slope has its score. A reason is stored as a code and its values, and worded when it is shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Self, TypedDict, cast


class Code(StrEnum):
    """Stored scores hold these values, so one that has been released is never changed or removed."""

    FAILURE = auto()
    URGENT_REPORT = auto()
    ALARM = auto()
    LOW_FOS = auto()
    LOW_SEISMIC_FOS = auto()
    LOW_STORM_FOS = auto()
    LOW_SHALLOW_FOS = auto()
    ADVERSE_ASSESSMENT = auto()
    ROCK_LIKELIHOOD = auto()
    DEFECT = auto()
    WEIGHTED_GRADE = auto()
    MODEL_GRADE = auto()
    CONFIRMED_GRADE = auto()
    STABILITY_HELD = auto()
    HEALTH_HELD = auto()
    MISSING_PARAMETERS = auto()
    ASSUMED_SHORTFALL = auto()
    ASSUMED_SHALLOW_SHORTFALL = auto()
    ASSUMED_STORM_SHORTFALL = auto()
    JOINTS_UNCHECKED = auto()
    SHALLOW_UNCHECKED = auto()
    MODEL_DISAGREES = "witnesses_disagree"
    ROCK = auto()
    TOPPLING = auto()
    SUPPORTED = auto()
    GIVEN_CIRCLE = auto()
    CIRCLES_ONLY = auto()
    DEEP_SLIPS_ONLY = auto()
    SEARCH_FAILED = auto()
    PAST_FAILURE = auto()
    ASSESSMENT_LAPSED = auto()
    UNREFERENCED_ASSESSMENT = auto()
    UNREFERENCED_AFTER_ADVERSE = auto()
    SECTION_OUTDATED = auto()
    SCORING_FAILED = auto()
    ASSUMED = auto()
    DRY_SECTION = auto()
    SECTION_OMITS_WATER = auto()
    OUTSIDE_TRAINING = auto()
    NEVER_INSPECTED = auto()
    PARTIAL = auto()
    CARRIED = auto()
    UNAPPROVED = auto()
    INSTRUMENT_WARNING = auto()
    INSTRUMENT_SILENT = auto()
    FOS = auto()
    ASSESSMENT = auto()
    OVERRULED_FOS = auto()
    SECTION = auto()
    MEASURED_WATER = auto()
    LESSER_DEFECT = auto()
    ENGINEERS_GRADE = auto()
    NO_WORKS = auto()
    PROVISIONAL_SCREENING = auto()
    HIGH_SCREENING = auto()
    GROUND_NOT_SOUND = "ground_not_quiet"
    SUPPORTS_NOT_SOUND = auto()
    HIGH_SLOPE = auto()
    HIGH_CONSEQUENCE = auto()
    SCREENED = auto()
    SCREENING = auto()
    HIGH_PRIOR = auto()
    PRIOR = auto()
    HISTORY = auto()
    HISTORY_ENDED = auto()
    HIGH_CHANCE = auto()
    CHANCE = auto()
    GROUND_HELD = auto()
    GROUND_MOVED = auto()
    RETIRED_DEFECT = auto()
    GROUND_UNSEEN = auto()
    GROUND_PARTIAL = auto()
    AWAITED = auto()
    BENCHES = auto()
    BENCHES_DISAGREE = auto()
    BERMS_ASSUMED = auto()


# These say only that there is no analysis, so the screening answers them.
NO_ANALYSIS = frozenset({Code.MISSING_PARAMETERS, Code.ROCK, Code.SUPPORTED})


class Advice(StrEnum):
    """How to find out more about a slope. Stored scores hold these names too."""

    REGISTER = auto()
    VISIT = auto()
    SOIL = auto()
    ROCK = auto()
    MIXED = auto()
    WALL = auto()


class ReasonValues(TypedDict, total=False):
    screening: float
    chance: float  # of a failure within a year
    best: float
    worst: float
    item: str
    rating: int
    limit: float
    count: int
    minor: int
    advice: str
    fos: float
    required: float
    likelihood: float
    threshold: float
    ru: float
    level: float
    height: float
    depth: float
    angle: float
    state: str
    lapse: str
    mechanism: str
    load_case: str
    sets: list[str]
    fields: list[str]
    assumptions: list[str]
    indicator: str
    indicators: list[str]
    value: float | str  # a number, or a choice's word
    mean: float
    grade: str
    instrument: str
    date: str
    debris: float  # m³, of a failure that is small enough to be cleared without rebuilding
    error: str


StoredReason = Mapping[str, object]


@dataclass(slots=True)
class Reason:
    code: Code
    values: ReasonValues = field(default_factory=ReasonValues)
    earlier: bool = False  # no longer seen, but kept on a flag that is held open

    @classmethod
    def read(cls, stored: StoredReason) -> Self:
        values = dict(stored)
        code, earlier = values.pop("code"), values.pop("earlier", False)
        return cls(Code(str(code)), cast(ReasonValues, values), bool(earlier))


def to_store(reasons: Iterable[Reason]) -> list[StoredReason]:
    return [{"code": one.code, **one.values, **({"earlier": True} if one.earlier else {})} for one in reasons]
