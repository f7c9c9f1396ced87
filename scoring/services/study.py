"""One slope looked at closely: its slips, reliability and remedies, and what a change would do. Nothing is stored.

This loads the solver, so pages and the API import it only when they are asked for something.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from scoring.engine.stability import works
from scoring.engine.stability.drawing import draw
from scoring.engine.stability.reliability import DEFAULT_VARIATION, Reliability, reliability
from scoring.engine.stability.remedies import Remedies, remedies
from scoring.engine.stability.section import Section, with_water_level
from scoring.engine.stability.solver import Slip, solve
from scoring.services.sections import checked_section
from scoring.services.training.in_use import models_in_use
from scoring.verdicts.batch import stability_of
from scoring.verdicts.factors import section_of
from scoring.verdicts.facts import Evidence, SlopeFacts, read_evidence, read_slopes
from scoring.verdicts.stability import Stability
from slopes.choices import Material
from slopes.models import RuleSet, Slope

WHAT_IF_ANCHOR_ROWS = 3


@dataclass(frozen=True)
class Picture:
    slip: Slip
    svg: SafeString
    reaches_end: bool  # a longer ground line might hold a worse circle


def picture(section: Section, seismic: bool = False) -> Picture:
    slip = solve(section, seismic)
    ends = section.ground[0], section.ground[-1]
    gaps = [math.dist(point, end) for point in (slip.exit, slip.entry) if point for end in ends]
    svg = mark_safe(draw(section, slip, translate=_))  # `draw` escapes all of its text
    return Picture(slip, svg, not section.circle and any(gap < 0.01 * section.height for gap in gaps))


@dataclass(frozen=True)
class Study:
    """Raises ValidationError, with the reason, when asked about a slope that has no usable section."""

    slope: Slope
    facts: SlopeFacts
    evidence: Evidence
    rules: RuleSet

    @classmethod
    def of(cls, slope: Slope) -> "Study":
        evidence = read_evidence([slope.pk]).get(slope.pk, Evidence())
        return cls(slope, read_slopes([slope.pk])[0], evidence, RuleSet.in_use())

    @property
    def stored(self) -> bool:
        return self.evidence.section is not None

    @cached_property
    def as_recorded(self) -> Section:
        """The section before any measured water level."""
        if self.stored:
            checked_section(self.evidence.section)
        if (section := section_of(self.facts, self.evidence, self.rules)) is None:
            raise ValidationError(_("This slope has no cross-section, and some of its six parameters are missing."))
        if self.stored:
            return section
        return section.with_layers(**{f"{name}_sd": getattr(self.slope, f"{name}_sd") for name in DEFAULT_VARIATION})

    @cached_property
    def section(self) -> Section:
        level = self.evidence.conditions.water_level
        return self.as_recorded if level is None else with_water_level(self.as_recorded, level)

    @property
    def required(self) -> float:
        return self.rules.required_fos(self.facts.safety_class or 1, bool(self.facts.temporary))

    @property
    def seismic_required(self) -> float | None:
        return self.rules.required_seismic_fos(self.facts.safety_class or 1) if self.section.kh else None

    @cached_property
    def static(self) -> Picture:
        return picture(self.section)

    @cached_property
    def seismic(self) -> Picture | None:
        return picture(self.section, seismic=True) if self.section.kh else None

    def reliability(self) -> Reliability:
        return reliability(self.section)

    def remedies(self) -> Remedies:
        return remedies(self.section, self.required, self.seismic_required)

    def verdict(self) -> Stability:
        """What the calculation alone says, by the rules in use."""
        evidence = {self.facts.id: replace(self.evidence, assessment=None)}
        return stability_of([self.facts], evidence, self.rules, models_in_use())[0]

    def caveats(self) -> list[str]:
        """What a reader must know before trusting the circle."""
        facts, section = self.facts, self.section
        bare = (facts.wall and not self.evidence.section_includes_supports) or (facts.anchors and not section.anchors)
        level = self.evidence.conditions.water_level
        most_ru = math.cos(math.radians(section.steepest_angle)) ** 2
        steep_and_wet = any(layer.friction_angle and layer.ru > most_ru for layer in section.layers)
        applying = (
            (
                self.evidence.assessment,
                _("An engineer's assessment, while it stands, takes the place of this calculation."),
            ),
            (facts.material == Material.ROCK, _("Indicative only: rock fails along its joints, not on a circle.")),
            (bare, _("Indicative only: the slope's supports are not in this section.")),
            (
                facts.material == Material.EXPANSIVE_SOIL,
                _("Shallow slips in softened expansive soil are checked separately."),
            ),
            (steep_and_wet, _("On a face this steep and wet, Bishop's method understates the factor.")),
            (section.circle, _("Only the given circle is checked. Another may be worse.")),
            (
                not self.stored and facts.ru is None,
                _("ru is blank, so %(ru)s is assumed.") % {"ru": self.rules.assumed_ru},
            ),
            (section.firm_base is None, _("The firm base is assumed to lie two heights below the toe.")),
            (level is not None, _("The water is raised to its measured level.")),
        )
        return [words for applies, words in applying if applies]

    def what_if(self, water_level: float | None = None, **changes: Any) -> "Study":
        """The study of the slope with other values: the register's own, or works on a stored section."""
        evidence = self.evidence
        if water_level is not None:
            evidence = replace(evidence, conditions=replace(evidence.conditions, water_level=water_level))
        if not self.stored:
            return replace(self, facts=self.facts._replace(**changes), evidence=evidence)
        section = self.as_recorded
        section = replace(section, kh=changes.get("kh", section.kh))
        if "ru" in changes:
            section = replace(section.with_layers(ru=changes["ru"]), water_table=None)
        section = works.unloaded(section, changes.get("height", section.height))
        section = works.cut_back(section, changes.get("slope_angle", 90))
        section = works.anchored(section, changes.get("anchor_force", 0), WHAT_IF_ANCHOR_ROWS)
        facts = self.facts._replace(kh=section.kh or None)
        return replace(self, facts=facts, evidence=replace(evidence, section=section.to_dict()))
