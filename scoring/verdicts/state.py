"""All that a verdict on a slope rests on. They are tuples because a run makes millions of them."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from typing import NamedTuple, TypedDict

from inspections.checklist import Answers
from scoring.verdicts.reasons import Reason
from slopeasset.common.types import Json


class SlopeFacts(NamedTuple):
    """A slope's columns, under the model's own names."""

    code: str
    unit_weight: float | None = None
    cohesion: float | None = None
    friction_angle: float | None = None
    slope_angle: float | None = None
    height: float | None = None
    ru: float | None = None
    kh: float | None = None
    firm_base_depth: float | None = None
    storm_ru: float | None = None
    saturated_unit_weight: float | None = None
    saturated_cohesion: float | None = None
    saturated_friction_angle: float | None = None
    softened_cohesion: float | None = None
    softened_friction_angle: float | None = None
    weathered_depth: float | None = None
    free_swell: float | None = None
    benches: str = ""
    berm_width: float | None = None
    safety_class: int | None = None
    consequence: int | None = None
    material: str = ""
    slope_type: str = ""
    length: float | None = None
    prior_likelihood: int | None = None
    prior_rated_on: date | None = None
    temporary: bool | None = None
    drains: bool | None = None
    surface: bool | None = None
    wall: bool | None = None
    anchors: bool | None = None
    datum_reset_on: date | None = None
    stabilised_on: date | None = None
    registered_on: date = date.min
    retired: bool = False
    revision: int = 0
    id: int = 0


class Moment(NamedTuple):
    """Things that happen on one day are ordered by when they were recorded."""

    day: date
    recorded_at: datetime


class AssessmentFacts(NamedTuple):
    id: int
    made: Moment
    state: str
    fos: float | None
    expires_on: date | None
    has_reference: bool
    conditions: dict[str, Json]  # the slope's inputs, and its section, as they stood on that day


class IncidentFacts(NamedTuple):
    happened: Moment
    resolved_on: date | None
    is_history: bool = False
    is_minor: bool = False
    volume: float | None = None

    @property
    def is_urgent(self) -> bool:
        return not (self.resolved_on or self.is_history or self.is_minor)


class StretchFacts(NamedTuple):
    road_class: str = ""
    aadt: float | None = None
    speed: float | None = None
    detour_km: float | None = None
    id: int = 0


class Road(NamedTuple):
    """What lies below a slope."""

    stretches: Sequence[StretchFacts]  # at least one
    length_by_chainage: float | None = None
    may_lie_elsewhere: bool = False  # the slope has no chainage, so these are all the stretches of its route


class Rain(NamedTuple):
    """In mm, over the last five finished calendar years."""

    rain_last_year: float | None = None
    rain_a_year: float | None = None
    wettest_day: float | None = None


class InspectionFacts(NamedTuple):
    id: int
    date: date
    time: time | None
    received_at: datetime | None  # loaded only where there is an assessment to compare it with
    approved: bool
    returned: bool
    grade: str  # confirmed by an engineer
    answers: Answers


class JointSurveyFacts(TypedDict):
    face_direction: float
    joints: list[dict[str, Json]]


class Grounds(TypedDict, total=False):
    """The most that was known, and asked, of a slope while its stability flag had a cause.

    A flag stored by the first release has only the first three.
    """

    material: str
    given: list[str]  # the optional inputs that had a value
    lapsed: int | None  # the favourable assessment that had lapsed
    safety_class: int
    temporary: bool
    roads: str
    required: dict[str, float]  # the factors that it fell short of, by mechanism and load case
    method: str  # that its section named
    min_depth: float
    kh: float
    fos: float
    unit_weight: float | None
    assessment: int | None  # the adverse assessment, if nothing else raised the flag


class OpenFlag(NamedTuple):
    id: int
    status: str
    likelihood: int
    reasons: list[Reason]
    grounds: Grounds
    deferred_until: date | None


class SlopeState(NamedTuple):
    slope: SlopeFacts
    as_of: date  # the day on which it is judged
    inspections: Sequence[InspectionFacts] = ()  # oldest first
    flags: Mapping[str, OpenFlag] = {}  # by cause
    lately_cleared: OpenFlag | None = None  # its last stability flag, if scoring cleared that a short while ago
    section: dict[str, Json] | None = None
    section_includes_supports: bool = False
    register_when_section_saved: Mapping[str, Json] = {}
    joint_survey: JointSurveyFacts | None = None
    assessments: Sequence[AssessmentFacts] = ()  # oldest first; the latest counts
    failures: Sequence[IncidentFacts] = ()
    urgent_reports: Sequence[IncidentFacts] = ()  # those not yet resolved
    alarms: Sequence[str] = ()  # the codes of its instruments in each condition
    warnings: Sequence[str] = ()
    silent: Sequence[str] = ()
    last_alarm: Moment | None = None  # cleared or not
    water_level: float | None = None  # measured, in metres above the toe
    blanked: Mapping[str, float] = {}  # the last height and angle that the register had, where it now has none
    road: Road | None = None
    rain: Rain = Rain()
    solutions: Mapping[str, list[dict[str, Json]]] = {}  # what the solver found when it was last scored
    simple_solutions: Mapping[str, float | None] = {}  # and for its six parameters
    every_visit_from: date | None = None  # if earlier ones are left out: see spent_visits.py
    is_soaked: bool = False  # it is judged as it would be in a storm
    # These too are set only by what_if.py.
    supposed_grade: int | None = None  # of the works and the ground, in place of what visits found
    is_strengthened: bool = False
    is_attended: bool = False  # its failures, alarms and urgent reports have been dealt with
