"""The questions that may keep the solver busy for too long for a request. This loads the solver."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict

from django.utils.translation import gettext_noop

from scoring.engine.progress import Progress
from scoring.engine.stability.back_analysis import BackAnalysis
from scoring.engine.stability.checks import Check, checks_of
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.section import Section
from scoring.engine.stability.solutions import Solutions, digest_of
from scoring.services.long_answers import Figures, Question, answer
from scoring.services.sections import in_readers_language
from scoring.services.study import Study
from scoring.verdicts.state import JointSurveyFacts
from slopeasset.accounts.models import User
from slopes.models import Slope

REMEDY_FIGURES = ("ru", "angle", "height", "anchor_force", "anchor_rows", "pile_force", "pile_x", "bolt_force")
SOLVING = gettext_noop("Cross-section and critical slip")


def remedies(study: Study) -> Question:
    def work(progress: Progress) -> Figures:
        figures: Figures = {}
        found = study.remedies(lambda: progress(len(figures), len(REMEDY_FIGURES)))
        for name in REMEDY_FIGURES:
            figures[name] = getattr(found, name)
        return figures | {"needed": found.needed}

    return Question("remedies", {"slope_id": study.slope.pk}, gettext_noop("What would fix it"), study.digest, work)


def reliability(study: Study) -> Question:
    def work(progress: Progress) -> Figures:
        return {"mechanisms": list(map(asdict, study.reliabilities(progress)))}

    return Question("reliability", {"slope_id": study.slope.pk}, gettext_noop("Reliability"), study.digest, work)


def solutions(study: Study) -> Question:
    inputs = digest_of(study.subject, study.rules.rain)
    return Question("solutions", {"slope_id": study.slope.pk}, SOLVING, inputs, study.solutions_of_checks)


def changed_solutions(study: Study, changes: Figures) -> Question:
    """All that the slope's verdict needs, as it is and as `Study.what_if` would make it."""
    changed = study.what_if(**changes)

    def work(progress: Progress) -> Figures:
        return changed.solutions_of_checks(progress) | changed.solutions_of_verdict() | study.solutions_of_verdict()

    arguments = {"slope_id": study.slope.pk, "changes": changes}
    inputs = digest_of(
        study.state.slope, study.state.section, study.state.water_level, changed.subject, study.rules.rain
    )
    return Question("changed_solutions", arguments, SOLVING, inputs, work, is_passing=True)


def joint_solutions(study: Study, survey: JointSurveyFacts) -> Question:
    """The slope's checks with joint sets that are not yet saved."""
    arguments = {"slope_id": study.slope.pk, "survey": survey}
    return solutions(study.with_joints(survey))._replace(name="joint_solutions", arguments=arguments, is_passing=True)


def draft_solutions(geometry: Figures) -> Question:
    section = parse_section(geometry)

    def work(progress: Progress) -> Figures:
        found = Solutions()
        checks_of(section, defaultdict(float), solutions=found, progress=progress)
        return found.used

    return Question("draft_solutions", {"geometry": geometry}, SOLVING, digest_of(section), work, is_passing=True)


def strengths(geometry: Figures, layer: int, fos: float, seismic: bool, angle: float, cohesion: float) -> Question:
    section = parse_section(geometry)
    asked = {"layer": layer, "fos": fos, "seismic": seismic, "angle": angle, "cohesion": cohesion}

    def work(progress: Progress) -> Figures:
        with in_readers_language():
            analysis = BackAnalysis(section, layer, fos, seismic)
        one, other = analysis.cohesion_for(angle), analysis.friction_for(cohesion)
        progress(1, 4)
        return {"strengths": [each and each._asdict() for each in (one, other, *analysis.curve)]}

    title, inputs = gettext_noop("Back analysis"), digest_of(section, asked)
    return Question("strengths", asked | {"geometry": geometry}, title, inputs, work, is_passing=True)


def solved(study: Study, user: User) -> Study:
    """The same study, whose checks take no further solving."""
    return study.with_solutions(answer(solutions(study), user))


def draft_checks(section: Section, user: User) -> list[Check]:
    """An editor knows no slope, and so gives no required factors."""
    found = answer(draft_solutions(section.to_dict()), user)
    return checks_of(section, defaultdict(float), solutions=Solutions(found))


MAKERS: tuple[Callable[..., Question], ...] = (
    remedies,
    reliability,
    solutions,
    changed_solutions,
    joint_solutions,
    draft_solutions,
    strengths,
)


def made_again(name: str, arguments: Figures) -> Question:
    [make] = (each for each in MAKERS if each.__name__ == name)
    if "slope_id" in arguments:
        arguments["study"] = Study.of(Slope.objects.get(pk=arguments.pop("slope_id")))
    return make(**arguments)
