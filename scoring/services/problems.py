"""A file of problems for `assess`: sections, and rock, wall and transfer problems that name their `kind`."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from scoring.engine.errors import EngineError
from scoring.engine.stability.analysis import by_each_method, critical_slip
from scoring.engine.stability.load_cases import LoadCase, Way
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.problems import Figures, solve_problem
from scoring.engine.stability.section_transfer import residuals
from scoring.engine.stability.transfer import Form
from scoring.services.assess import Results, assess_sections, coded
from scoring.services.rules import stability_rules
from scoring.services.training.in_use import ModelsInUse
from scoring.verdicts.required import Demand
from scoring.verdicts.rules import StabilityRules
from slopeasset.common.types import Json
from slopes.models import RuleSet


def assess_problems(
    problems: Json, rule_set: RuleSet, models: ModelsInUse, with_reliability: bool, every_figure: bool
) -> Results:
    """In the order given. Only a section is judged: the other kinds have figures, and no state or reasons."""
    listed, answers, refusals = coded(problems), {}, []
    for place, problem in enumerate(listed):
        try:
            if "kind" in problem:
                answers[place] = _answer(problem)
            else:
                parse_section(problem)
        except EngineError as error:
            refusals.append(f"{problem['code']}: {_(error.message) % error.values}")
    if refusals:
        raise ValidationError(refusals)
    sections = {place: problem for place, problem in enumerate(listed) if place not in answers}
    results = assess_sections([*sections.values()], rule_set, models, with_reliability)
    for (place, section), result in zip(sections.items(), results, strict=True):
        answers[place] = result | _section_figures(section, stability_rules(rule_set)) if every_figure else result
    return [answers[place] for place in range(len(listed))]


def _answer(problem: dict[str, Json]) -> Figures:
    figures = solve_problem(problem)
    shaken = {"seismic_fos": figures.get("fos")} if problem.get("kh") else {}
    return {"code": problem["code"], "kind": problem["kind"], **figures, **shaken}


def _section_figures(data: dict[str, Json], rules: StabilityRules) -> Figures:
    """The factor by each method, and a bent slip's thrusts at the required factor. All are shaken if it has a kh."""
    section = parse_section(data)
    seismic = bool(section.kh)
    required = rules.required.of(Demand())[Way(Mechanism.SLIP, LoadCase.SEISMIC if seismic else LoadCase.NORMAL)]
    slip = critical_slip(section, seismic).slip
    figures: Figures = {**by_each_method(section, seismic)}
    if slip and slip.polyline:
        form: Form = "transfer_explicit" if section.method == "transfer_explicit" else "transfer_implicit"
        figures["thrusts"] = [block.thrust for block in residuals(section, slip, seismic, form, required)]
    return figures
