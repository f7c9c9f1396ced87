"""The terms that pages explain, each in one place. The manual's glossary uses the same words."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from slopeasset.common.types import Words


class Term(NamedTuple):
    name: Words
    meaning: Words
    other_fields: tuple[str, ...] = ()


# A form field or a list's column is explained if it is named as a key here, or among a term's other fields.
TERMS = {
    "risk": Term(
        _("risk"),
        _("Likelihood × consequence, from 1 to 25. The higher it is, the sooner the slope needs attention."),
    ),
    "likelihood": Term(
        _("likelihood"),
        _(
            "How likely the slope is to fail, from 1 to 5, the worst. It is a rating and not a probability, and "
            "follows the worst thing known of the slope."
        ),
    ),
    "consequence": Term(
        _("consequence"),
        _(
            "How much harm a failure would do, from 1 to 5, the worst. Unless the register gives it, it comes from "
            "the road's class, traffic and detour, or else from the safety class."
        ),
    ),
    "urgent": Term(
        _("Urgent"),
        _(
            "The slope has a failure, an instrument alarm or an urgent report that nobody has resolved yet. Visit it "
            "at once."
        ),
    ),
    "needs_measures": Term(
        _("needs measures"),
        _(
            "Something is known to be wrong with the slope, so it needs work, such as repair, drainage or "
            "strengthening."
        ),
    ),
    "needs_assessment": Term(
        _("needs assessment"),
        _(
            "Too little is known to say whether the slope is stable. It needs a visit, tests or an engineer's "
            "assessment."
        ),
    ),
    "flag": Term(
        _("flag"),
        _(
            "One cause for which a slope needs measures. It stays open until an inspection, an assessment or new "
            "values show that the cause has gone."
        ),
    ),
    "screening": Term(
        _("screening"),
        _(
            "A first rating from what can be seen, such as height, angle, water and cracks. It runs from 1 to 100, "
            "and higher is worse. It needs no soil tests, and does not show that a slope is stable."
        ),
    ),
    "provisional": Term(
        _("provisional screening"),
        _(
            "A screening in which some items are not known yet, and are assumed to be poor. It may rise or fall once "
            "they are recorded."
        ),
    ),
    "stability_state": Term(
        _("stability"),
        _(
            "From best to worst: stable (it meets the required factor of safety), basically stable (it falls short), "
            "under-stable (close to failing) and unstable. “Not assessed” means that it is not known, or that an "
            "alarm, an urgent report, a failure or movement has put it in question."
        ),
    ),
    "fos": Term(
        _("factor of safety"),
        _(
            "The strength that holds a slope up, divided by the forces that pull it down. Below 1 the slope is "
            "expected to fail. The rules require more than 1, as a margin."
        ),
        ("required_fos", "storm_fos", "seismic_fos"),
    ),
    "indicative": Term(
        _("indicative factor"),
        _(
            "A factor of safety that does not show the slope to be stable. The calculation leaves something out, such "
            "as joints or a wall, or events have put it in question."
        ),
    ),
    "six_parameters": Term(
        _("The six parameters"),
        _("Height, slope angle, unit weight, cohesion, friction angle and ru: what the simplest analysis needs."),
    ),
    "failure_likelihood": Term(
        _("failure likelihood"),
        _(
            "How much the slope resembles those that failed in the cases that a model learned from, from 0 to 1. It "
            "ranks slopes, and is not a yearly chance."
        ),
    ),
    "evidence": Term(
        _("rests on"),
        _(
            "The best evidence that there is of the slope's stability: an engineer's assessment, an analysis, or "
            "only a screening."
        ),
    ),
    "assessment": Term(
        _("engineer's assessment"),
        _(
            "An engineer's dated finding on a slope's stability. It takes the place of the calculation, but a "
            "favourable one ends when it expires or the slope worsens."
        ),
    ),
    "ground_grade": Term(
        _("ground grade"),
        _(
            "The condition of the slope itself, such as its cracks, bulges and seepage, from A (sound) to D (needs "
            "urgent work). It is the grade of the worst item seen."
        ),
    ),
    "health_grade": Term(
        _("Health of the works"),
        _(
            "The condition of what was built to protect the slope, such as drains, facing and walls, from A (sound) "
            "to D (needs urgent work). It does not say whether the slope is stable."
        ),
    ),
    "partial": Term(
        _("partial grade"),
        _("A grade from an inspection that did not see every item. The true grade may be worse."),
    ),
    "gs_svm": Term(
        "GS-SVM",
        _(
            "A model that learns to grade protection works from the grades that your engineers confirm. It is a "
            "support vector machine, tuned by grid search."
        ),
    ),
    "yearly_loss": Term(
        _("Yearly loss"),
        _(
            "What the slope's failures are expected to cost in an average year, in repair, road closure and harm to "
            "people."
        ),
    ),
    "must_do": Term(
        _("Must do"),
        _("Work that a programme funds before any other: failures, alarms, urgent reports, and slopes that you name."),
    ),
    "finding_out": Term(
        _("finding out"),
        _("Visits, surveys, tests and assessments of slopes that need assessment. They remove no risk."),
        ("set_aside",),
    ),
    "starter": Term(
        _("starter value"),
        _(
            "A figure that comes with slopeasset, for your engineers to confirm or replace. It is marked as quoted "
            "(from a source), recalled (not checked against the source) or ours (slopeasset's own guess)."
        ),
    ),
    "chainage": Term(
        _("chainage"),
        _("The distance along a route from its start. K12+300 is 12 km and 300 m."),
        ("chainage_start", "chainage_end"),
    ),
    "stretch": Term(
        _("stretch"),
        _("A length of a route, with its road class, traffic and detour."),
    ),
    "safety_class": Term(
        _("safety class"),
        _(
            "How serious a failure would be, as the design code classes it: 1 is the most serious and 3 the least. It"
            " sets the required factor of safety."
        ),
    ),
    "unit_weight": Term(
        _("unit weight"),
        _("The weight of one cubic metre of the ground. Most soils weigh 16 to 22 kN/m³."),
        ("saturated_unit_weight",),
    ),
    "cohesion": Term(
        _("cohesion"),
        _("The part of the ground's strength that comes from its sticking together, as clay does. Higher is stronger."),
        ("saturated_cohesion", "softened_cohesion"),
    ),
    "friction_angle": Term(
        _("friction angle"),
        _(
            "The part of the ground's strength that comes from friction between its grains. It is about the steepest "
            "angle at which a dry heap of it stands."
        ),
        ("saturated_friction_angle", "softened_friction_angle"),
    ),
    "ru": Term(
        _("pore-pressure ratio ru"),
        _(
            "How wet the ground is: the pressure of the water in it, divided by the weight of the soil above. 0 is "
            "dry, and about 0.5 is full of water. Higher is worse."
        ),
        ("storm_ru", "assumed_ru"),
    ),
    "kh": Term(
        _("seismic coefficient kh"),
        _(
            "The sideways push of an earthquake, as a share of the ground's weight. At 0.1 the push is a tenth of the"
            " weight."
        ),
    ),
    "firm_base_depth": Term(
        _("firm base below the toe"),
        _("The depth, below the foot of the slope, of rock or hard ground that no slip can pass through."),
    ),
    "free_swell": Term(
        _("free swell ratio"),
        _(
            "How much a dry sample of the soil grows in water. Soil that swells a lot cracks and softens, and can "
            "slip on gentle slopes."
        ),
    ),
    "critical_slip": Term(
        _("Critical slip"),
        _("The surface along which the slope would most easily slide: the one with the lowest factor of safety."),
    ),
    "datum": Term(
        _("datum"),
        _("The starting value from which movement or a water level is measured."),
        ("datum_reset_on",),
    ),
}
TERM_OF_FIELD = {field: term for key, term in TERMS.items() for field in (key, *term.other_fields)}
