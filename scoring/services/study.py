"""One slope looked at closely: its slips, reliability and remedies, and what a change would do. Nothing is stored.

This loads the solver, so pages and the API import it only when they are asked for something.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from scoring.engine.progress import Progress, unwatched
from scoring.engine.stability import works
from scoring.engine.stability.checks import Check, checks_of, slips_among
from scoring.engine.stability.drawing import draw
from scoring.engine.stability.load_cases import NORMAL_SLIP, LoadCase, Required, Way
from scoring.engine.stability.method import Analysis, Caveat, Mechanism
from scoring.engine.stability.reliability import DEFAULT_VARIATION, Reliability, reliabilities
from scoring.engine.stability.remedies import Remedies
from scoring.engine.stability.section import Section, with_water_level
from scoring.engine.stability.section_transfer import Residual, fos_on, residuals
from scoring.engine.stability.solutions import Solutions, Stored, digest_of
from scoring.engine.stability.transfer import FORMS, Form
from scoring.services.mechanisms import Mechanisms
from scoring.services.rules import load_rules, stability_rules
from scoring.services.sections import checked_section
from scoring.services.state import load_state
from scoring.services.training.in_use import models_in_use
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.factors import STORMS, Subject
from scoring.verdicts.inputs import changed_since
from scoring.verdicts.judge import judge
from scoring.verdicts.required import demand_of
from scoring.verdicts.rules import StabilityRules
from scoring.verdicts.sections import section_of, shape_of
from scoring.verdicts.stability import Stability, has_unseen_supports, has_wall, needs_joints
from scoring.verdicts.state import JointSurveyFacts, SlopeState
from slopes.choices import Material
from slopes.models import RuleSet, Slope

WHAT_IF_ANCHOR_ROWS = 3


@dataclass(frozen=True)
class Picture:
    analysis: Analysis
    svg: SafeString

    @property
    def reaches_end(self) -> bool:
        return Caveat.REACHES_END in self.analysis.warnings


def drawn(section: Section, analysis: Analysis) -> Picture:
    return Picture(analysis, mark_safe(draw(section, analysis, translate=_)))  # `draw` escapes all of its text


class Thrusts(NamedTuple):
    """One form of the transfer-coefficient method, in one load case."""

    method: Form
    case: LoadCase
    fos: float
    required: float
    blocks: list[Residual]

    @property
    def seismic(self) -> bool:
        return self.case == LoadCase.SEISMIC


@dataclass(frozen=True)
class Study:
    """Raises ValidationError, with the reason, when asked about a slope that has no usable section."""

    slope: Slope
    state: SlopeState
    rule_set: RuleSet

    @classmethod
    def of(cls, slope: Slope) -> Self:
        [state] = load_state([slope.pk], timezone.localdate())
        return cls(slope, state, RuleSet.in_use())

    @cached_property
    def rules(self) -> StabilityRules:
        return stability_rules(self.rule_set)

    @property
    def stored(self) -> bool:
        return self.state.section is not None

    @cached_property
    def as_recorded(self) -> Section:
        """The section before any measured water level."""
        if self.stored:
            checked_section(self.state.section)
        if (section := section_of(self.state, self.rules)) is None:
            raise ValidationError(_("This slope has no cross-section, and some of its six parameters are missing."))
        if self.stored:
            return section
        return section.with_layers(**{f"{name}_sd": getattr(self.slope, f"{name}_sd") for name in DEFAULT_VARIATION})

    @cached_property
    def section(self) -> Section:
        return self._with_measured_water(self.as_recorded)

    def _with_measured_water(self, section: Section) -> Section:
        return section if self.state.water_level is None else with_water_level(section, self.state.water_level)

    @cached_property
    def subject(self) -> Subject:
        """What is checked. A slope's joints can be before its rock mass has a strength."""
        slope = self.state.slope
        lacks_strength = not self.stored and None in (slope.cohesion, slope.friction_angle)
        if lacks_strength and self.state.joint_survey and (shape := shape_of(self.state, self.rules)):
            return Subject(self._with_measured_water(shape), with_slips=False)
        return Subject(self.section, with_slips=True)

    @property
    def requirements(self) -> Required:
        return self.rules.required.of(demand_of(self.state))

    @property
    def required(self) -> float:
        return self.requirements[NORMAL_SLIP]

    @property
    def seismic_required(self) -> float | None:
        return self.requirements[Way(Mechanism.SLIP, LoadCase.SEISMIC)] if self.subject.section.kh else None

    @cached_property
    def digest(self) -> str:
        """Of all that its remedies and reliability depend on."""
        return digest_of(self.subject, self.requirements)

    @cached_property
    def checks(self) -> list[Check]:
        """Every mechanism in every load case, with its analysis and its required factor."""
        return self._checked(Solutions(self.state.solutions))

    def _checked(self, solutions: Solutions, progress: Progress = unwatched) -> list[Check]:
        section, with_slips = self.subject
        return checks_of(section, self.requirements, self.rules.rain, solutions, with_slips, progress)

    def solutions_of_checks(self, progress: Progress) -> dict[str, list[Stored]]:
        solutions = Solutions(self.state.solutions)
        self._checked(solutions, progress)
        return solutions.used

    def solutions_of_verdict(self) -> dict[str, list[Stored]]:
        return solutions.used if (solutions := self.verdict().solutions) else {}

    def with_solutions(self, found: dict[str, list[Stored]]) -> Self:
        return replace(self, state=self.state._replace(solutions={**self.state.solutions, **found}))

    def with_joints(self, survey: JointSurveyFacts) -> Self:
        return replace(self, state=self.state._replace(joint_survey=survey))

    @cached_property
    def slips(self) -> dict[LoadCase, Check]:
        return slips_among(self.checks)

    @cached_property
    def static(self) -> Picture:
        return drawn(self.section, self.slips[LoadCase.NORMAL].analysis)

    @cached_property
    def storm(self) -> Picture | None:
        """The assumed storm, unless the slope has storm water of its own."""
        storms = [self.slips[case] for case in STORMS if case in self.slips]
        return drawn(storms[-1].section, storms[-1].analysis) if storms else None

    @property
    def storm_is_assumed(self) -> bool:
        return LoadCase.ASSUMED_STORM in self.slips

    @cached_property
    def seismic(self) -> Picture | None:
        return drawn(self.section, self.slips[LoadCase.SEISMIC].analysis) if self.section.kh else None

    @property
    def may_have_mechanisms(self) -> bool:
        """Walls need a stored section. Joints need at least the slope's shape."""
        return self.stored or bool(self.state.joint_survey and shape_of(self.state, self.rules))

    @cached_property
    def mechanisms(self) -> Mechanisms | None:
        """Of a slope that has joints or walls."""
        if not self.may_have_mechanisms:
            return None
        section = self.subject.section
        return Mechanisms(section, self.checks) if section.joints or section.walls else None

    def thrusts(self) -> list[Thrusts]:
        """On each load case's critical slip, if that is bent. Nothing is sized for an assumed storm."""
        return [
            Thrusts(
                form,
                case,
                fos_on(check.section, slip, check.seismic, form),
                check.required,
                residuals(check.section, slip, check.seismic, form, check.required),
            )
            for case, check in self.slips.items()
            if case != LoadCase.ASSUMED_STORM and (slip := check.analysis.slip) and slip.polyline
            for form in FORMS
        ]

    @property
    def earthworks_note(self) -> str:
        """What cutting back and unloading do to the slope's wall."""
        if self.subject.section.walls:
            return _("Walls stay. Only the ground behind them is cut back, and only ground above them unloaded.")
        if has_wall(self.state.slope):
            return _("Its wall is not entered as a wall in a cross-section, so cutting back or unloading digs it away.")
        return ""

    def reliabilities(self, progress: Progress = unwatched) -> list[Reliability]:
        return reliabilities(self.subject.section, self.subject.with_slips, progress)

    def remedies(self, before_trial: Callable[[], None] = unwatched) -> Remedies:
        return Remedies(self.subject.section, self.requirements, self.subject.with_slips, before_trial)

    def verdict(self) -> Stability:
        """What the calculation alone says, by the rules in use."""
        [verdict] = judge([self.state._replace(assessments=())], load_rules(self.rule_set, models_in_use()))
        return verdict.stability

    def caveats(self) -> list[str]:
        """What a reader must know before trusting the slip."""
        if not self.subject.with_slips:
            return [_("Only its joints are checked: the rock mass has no strength recorded.")]
        state, slope, warnings = self.state, self.state.slope, self.slips[LoadCase.NORMAL].analysis.warnings
        applying = (
            (state.assessments, _("An engineer's assessment, while it is valid, takes the place of this calculation.")),
            (
                self.stored and changed_since(state.register_when_section_saved, slope._asdict()).worse,
                _("The register has worsened since this cross-section was saved. The lower factor counts."),
            ),
            (
                needs_joints(slope, self.section) and not state.joint_survey,
                _("Indicative only: rock fails along its joints, not on a circle."),
            ),
            (
                has_unseen_supports(state, self.section),
                _("Indicative only: the slope's supports are not in this section."),
            ),
            (
                slope.material == Material.EXPANSIVE_SOIL,
                _("Shallow slips in softened expansive soil are checked separately."),
            ),
            (
                Caveat.STEEP_AND_WET in warnings,
                _("On a face this steep and wet, Bishop's method understates the factor."),
            ),
            (Caveat.GIVEN_SLIP in warnings, _("Only the given slip is checked. Another may be worse.")),
            (Caveat.CIRCLES_ONLY in warnings, _("Only circles are searched. A slip along a layer may be worse.")),
            (
                Caveat.UNSOLVED in warnings,
                _("The chosen method has no solution on the worst circle, so the factor is Bishop's."),
            ),
            (
                Caveat.SLIVER in warnings,
                _("The slip is a thin skin. If a facing holds it, give the section a least depth (min_depth)."),
            ),
            (
                not self.stored and slope.ru is None,
                _("ru is blank, so %(ru)s is assumed.") % {"ru": self.rule_set.assumed_ru},
            ),
            (self.section.firm_base is None, _("The firm base is assumed to lie two heights below the toe.")),
            (state.water_level is not None, _("The water is raised to its measured level.")),
        )
        return [words for applies, words in applying if applies]

    def what_if(self, water_level: float | None = None, **changes: float) -> Self:
        """The study of the slope with other values: the register's own, or works on a stored section."""
        state = self.state if water_level is None else self.state._replace(water_level=water_level)
        if not self.stored:
            slope = state.slope
            if any(changes.get(name) not in (None, getattr(slope, name)) for name in ("height", "slope_angle")):
                slope = at_its_worst(slope)._replace(benches="")  # it is reshaped as one face
            return replace(self, state=state._replace(slope=slope._replace(**changes)))  # type: ignore[arg-type]
        section = self.as_recorded
        # The joints stay in the state, and join the section again when it is judged.
        section = replace(section, kh=changes.get("kh", section.kh), joints=(), face_direction=None)
        if "ru" in changes:
            section = replace(section.with_layers(ru=changes["ru"]), water_table=None, ponded=None)
        section = works.unloaded(section, changes.get("height", section.height))
        section = works.cut_back(section, changes.get("slope_angle", 90))
        section = works.anchored(section, changes.get("anchor_force", 0), WHAT_IF_ANCHOR_ROWS)
        slope = state.slope._replace(kh=section.kh or None)
        return replace(self, state=state._replace(slope=slope, section=section.to_dict()))
