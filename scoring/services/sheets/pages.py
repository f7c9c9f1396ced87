"""A calculation sheet as HTML, in each language. This loads the solver."""

import math
from collections.abc import Iterable

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.safestring import mark_safe
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scoring.engine.stability.checks import Check
from scoring.engine.stability.drawing import draw
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.shallow import shallow_fos
from scoring.engine.stability.workings import Table, Working, working_of
from scoring.models import CalculationSheet
from scoring.services.mechanisms import Factor
from scoring.services.sheets.inputs import inputs_of
from scoring.services.study import Study
from scoring.verdicts.factors import STORMS, shallow_values
from scoring.verdicts.stability import SHALLOW_METHOD
from scoring.wording import LOAD_CASES, MECHANISMS, METHODS, word
from slopeasset.common.models import DemoMark
from slopeasset.common.types import Context
from slopes.choices import Material

SIGNIFICANT = 5  # figures in the greatest number of a column
AGREES_WITHIN = 0.01  # a table's slices are fewer than the solver's, so its factor differs a little
UNITS = {
    symbol: unit
    for unit, symbols in {
        "m": "s z b r x B e y₀ L h",
        "m²": "a",
        "m³": "Vol",
        "°": "α φ ω θ ψ β",
        "kPa": "c u ca qu",
        "kN/m³": "γ",
        "kN": "N Qw Tw",
        "kN/m": "W V H Vp Hp A D T R ΔE ΔX P(F) P(Fr) Q U Ta Tp",
        "kN·m/m": "M Mp ΔM Mr Mo",
    }.items()
    for symbol in symbols.split()
}
CAPTIONS = {
    "slices": _("Slices, from the exit upwards"),
    "blocks": _("Residual thrusts, from the top down"),
    "forces": _("Forces on the wall"),
    "bolts": _("Bolts"),
    "joints": _("The two joints"),
    "vectors": _("Vectors: east, north and up"),
}
CAUSES = {
    "wall": _("Weight of the wall"),
    "soil": _("Soil on the wall"),
    "thrust": _("Thrust of earth and water"),
    "uplift": _("Water under the base"),
    "surcharge": _("Surcharges"),
    "anchors": _("Anchors"),
}


def pages_of(sheet: CalculationSheet, study: Study, preparer: str) -> dict[str, str]:
    worked = [(check, working_of(check)) for check in study.checks]
    tables = {table.name for _check, working in worked if working for table in working.tables}
    verdict, pages = study.verdict(), {}
    fixed = {
        "sheet": sheet,
        "assessment": sheet.assessment,
        "slope": study.slope,
        "rule_set": study.rule_set,
        "preparer": preparer,
        "simulated": DemoMark.objects.exists(),
    }
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            cases = [_case(check, working) for check, working in worked] + _shallow_cases(study)
            worded = {
                "inputs": inputs_of(study, study.subject.section),
                "cases": cases,
                "equations": {case.get("equations") for case in cases} | tables,
                "findings": [word(reason).text for reason in verdict.wrong + verdict.unknown + verdict.notes],
                "caveats": study.caveats(),
                "stereonet": study.mechanisms and study.mechanisms.stereonet,
            }
            pages[language] = str(render_to_string("scoring/sheets/frozen.html", fixed | worded))
    return pages


def _case(check: Check, working: Working | None) -> Context:
    found = check.analysis
    is_slip, is_storm = found.mechanism == Mechanism.SLIP, check.case in STORMS
    place = Factor.of(check).place
    case: Context = {
        "name": LOAD_CASES[check.case],
        "mechanism": f"{MECHANISMS[found.mechanism]} ({place})" if place else MECHANISMS[found.mechanism],
        "method": METHODS[found.method] if is_slip else "",
        "fos": _factor(found.fos),
        "required": f"{check.required:.2f}",
        "falls_short": check.falls_short,
        "kh": f"{check.section.kh:g}" if check.seismic else "",
        "ru": ", ".join(f"{layer.ru:g}" for layer in check.section.layers) if is_storm else "",
        # `draw` escapes all of its text.
        "drawing": is_slip and mark_safe(draw(check.section, found, translate=gettext)),
    }
    if slip := found.slip:
        centre = [(slip.circle.x, slip.circle.y)] if slip.circle else []
        case |= {"points": _points(slip.points(1)), "centre": _points(centre)}
    if working is None:
        return case
    return case | {
        "equations": working.equations,
        "given": _given(working.given),
        "tables": list(map(_table, working.tables)),
        "table_fos": _factor(working.fos),
        "disagrees": not math.isclose(working.fos, found.fos, rel_tol=AGREES_WITHIN, abs_tol=0.005),
    }


def _shallow_cases(study: Study) -> list[Context]:
    """Expansive soil has one further check, which needs no section."""
    slope, required = study.state.slope, study.rules.shallow_required
    values = shallow_values(slope, study.rules)
    if slope.material != Material.EXPANSIVE_SOIL or any(map(math.isnan, values)):
        return []
    fos = float(shallow_fos(*values))
    case: Context = {"name": _("once softened"), "mechanism": METHODS[SHALLOW_METHOD], "equations": SHALLOW_METHOD}
    given = _given(dict(zip(("γ", "c", "φ", "β", "h"), values, strict=True)))
    return [case | {"fos": _factor(fos), "required": f"{required:.2f}", "falls_short": fos < required, "given": given}]


def _given(figures: dict[str, float]) -> list[tuple[str, str, str]]:
    return [(symbol, _column([value])[0], UNITS.get(symbol, "")) for symbol, value in figures.items()]


def _factor(fos: float) -> str:
    # Rounded down, so that a factor just short of the required one never reads as meeting it.
    return f"{math.floor(fos * 1000 + 1e-9) / 1000:.3f}" if math.isfinite(fos) else "–"


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"({x:z.3f}, {y:z.3f})" for x, y in points)


def _table(table: Table) -> Context:
    rows = list(table.rows.values())
    symbols = list(rows[0]) if rows else []
    # A column's sum is written last, with the same decimals.
    columns = [_column([*(row[symbol] for row in rows), sum(row[symbol] for row in rows)], -1) for symbol in symbols]
    *cells, sums = zip(*columns, strict=True) if rows else [()]
    if table.name == "vectors":
        cells = [tuple(_column(list(row.values()))) for row in rows]  # forces and directions differ in size
    return {
        "name": table.name,
        "caption": CAPTIONS[table.name],
        "headings": [(symbol, UNITS.get(symbol, "")) for symbol in symbols],
        "rows": list(zip((CAUSES.get(name, name) for name in table.rows), cells, strict=True)),
        "sums": table.summed and [each * (symbol in table.summed) for symbol, each in zip(symbols, sums, strict=True)],
    }


def _column(values: list[float], sized_by: int | None = None) -> list[str]:
    """With the same decimals, and no more of them than are used."""
    greatest = max(map(abs, values[:sized_by]))
    most = min(max(SIGNIFICANT - 1 - math.floor(math.log10(greatest)), 0), 9) if 1e-9 < greatest < math.inf else 0
    decimals = next(some for some in range(most + 1) if all(round(x, some) == round(x, most) for x in values))
    return [f"{value:z.{decimals}f}" for value in values]
