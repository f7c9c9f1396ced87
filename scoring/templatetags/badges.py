"""Grades, states and risk as badges. A colour always comes with its words."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from inspections.choices import LEVEL_OF_GRADE, Grade
from scoring.choices import Tier
from scoring.levels import LEVEL_OF_STATE, band_of, grade_text
from scoring.models import Score
from scoring.wording import factor_text, screening_text
from slopeasset.common.types import Words
from slopes.choices import StabilityState

register = template.Library()


def _badge(kind: str, text: Words) -> str:
    return format_html('<span class="badge {}">{}</span>', kind, text)


@register.filter
def grade_badge(grade: str, partial: bool = False) -> str:
    if not grade:
        return _badge("level-0", _("No grade"))
    # Good news from a partial inspection must not look like good news.
    level = 0 if partial and grade < Grade.C else LEVEL_OF_GRADE[grade]
    return _badge(f"level-{level}", grade_text(grade, partial))


@register.filter
def ground_badge(score: Score) -> str:
    if not score.ground_grade:
        return _badge("level-0", score.ground_grade_text)
    return grade_badge(score.ground_grade, score.ground_partial)


@register.filter
def state_badge(state: str) -> str:
    return _badge(f"level-{LEVEL_OF_STATE.get(state, 0)}", StabilityState(state).label)


@register.filter
def list_badges(score: Score) -> str:
    tiers = [Tier(score.tier)]
    if score.needs_measures and score.needs_assessment:
        tiers.append(Tier.ASSESSMENT)
    return mark_safe(" ".join(_badge(f"tier-{tier.value}", tier.label) for tier in tiers))


@register.filter
def risk_badge(risk: int) -> str:
    band = band_of(risk)
    return format_html('<span class="risk level-{}"><b>{}</b> {}</span>', band.level, risk, band.label)


@register.filter
def grade_level(grade: str) -> int:
    return LEVEL_OF_GRADE[grade]


@register.filter
def factor(fos: float | None) -> str:
    return "–" if fos is None else factor_text(fos)


@register.filter
def screening(score: float | None) -> str:
    return "–" if score is None else screening_text(score)
