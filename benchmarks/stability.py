"""The solver beside xslope and pyslope: the same slopes, one core, CPU time, in one run.

Needs `pip install xslope pyslope numba`, best in an environment of its own. Only the peers' searches are
timed, not the building of their models; ours is timed from its input. Errors are against the exhaustive
search for six-parameter slopes, and against the lowest factor that either solver finds for layered ones.
"""

import argparse
import contextlib
import io
import math
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks.exhaustive import excess, exhaustive_fos, random_slopes
from scoring.engine.stability import bishop, interslice, lines
from scoring.engine.stability.analysis import simple_fos, warm_up
from scoring.engine.stability.method import Method
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, Layer, Section, simple_section

Search = Callable[[], float]
FIRST_SEED = 7000  # the searches were tuned on lower seeds
SEAM = 0.4  # metres thick


def layered_section(seed: int) -> Section:
    """Two benched faces over three soils, with a water table."""
    random = np.random.default_rng(seed)
    rise, run = random.uniform(4, 9), random.uniform(6, 14)
    end = 2 * run + 43
    soils = random.uniform([17, 8, 12], [21, 35, 32], (3, 3))
    layers = [dict(zip(("unit_weight", "cohesion", "friction_angle"), soil, strict=True)) for soil in soils.tolist()]
    for layer, level in zip(layers[1:], (random.uniform(0.3, 1.5) * rise, -random.uniform(1, 5)), strict=True):
        layer["top"] = [[-40, level], [end, level + random.uniform(0, 2)]]
    ground = [[-40, 0], [0, 0], [run, rise], [run + 3, rise], [2 * run + 3, 2 * rise], [end, 2 * rise]]
    water = [[-40, -1], [0, -1], [end, 1.3 * rise]]
    return parse_section({"ground": ground, "layers": layers, "water_table": water, "firm_base": -15})


def with_seam(section: Section) -> Section:
    """A layered section with a weak seam on top of its lowest soil."""
    *upper, lowest = section.layers
    assert lowest.top
    under = replace(lowest, top=tuple((x, y - SEAM) for x, y in lowest.top))
    return replace(section, layers=(*upper, Layer(18.0, 2.0, 10.0, top=lowest.top), under))


def seed_along_seam(section: Section) -> list[dict[str, Any]]:
    """What an engineer would give xslope: down at 35° to the seam under the toe, along it, and up at 55°."""
    seam, toe, crest = section.layers[-1].top, section.ground[1], section.ground[-2]
    assert seam
    first, last = ((x, lines.level(seam, x) + 0.25 * SEAM) for x in (toe[0] + 2, crest[0] - 2))
    # xslope takes a slip only if both its ends break the ground.
    exit = min(first[0] - (toe[1] - first[1]) / math.tan(math.radians(35)), toe[0] - 0.5), toe[1] + 1e-3
    entry = last[0] + (crest[1] - last[1]) / math.tan(math.radians(55)), crest[1] + 1e-3
    return [{"X": x, "Y": y, "Movement": "Free"} for x, y in (exit, first, last, entry)]


def xslope_model(section: Section) -> dict[str, Any]:
    from shapely import Polygon
    from xslope.fileio import load_slope_data, save_slope_data_to_xlsx

    def under(line: Any) -> Any:
        return Polygon([*line, (line[-1][0], section.base_level), (line[0][0], section.base_level)])

    remaining, zones = under(section.ground), []
    for index, layer in reversed(list(enumerate(section.layers))):
        zone = remaining.intersection(under(layer.top)) if layer.top else remaining
        remaining = remaining.difference(under(layer.top)) if layer.top else remaining
        parts = getattr(zone, "geoms", [zone])
        zones += [{"mat_id": index, "polygon": part} for part in parts if part.area > 1e-6]
    materials = [
        {"name": f"soil {index}", "option": "mc", "gamma": layer.unit_weight, "c": layer.cohesion}
        | {"phi": layer.friction_angle, "u": "piezo" if section.water_table else "none"}
        for index, layer in enumerate(section.layers)
    ]
    # The starting circle that xslope's guide advises: centred over the face, two heights up, through the toe.
    x, y = (section.ground[1][0] + section.ground[-2][0]) / 2, 2 * section.height
    model = {
        "unit_system": "si",
        "gamma_water": WATER_UNIT_WEIGHT,
        "tcrack_depth": 0.0,
        "tcrack_water": 0.0,
        "k_seismic": 0.0,
        "materials": materials,
        "polygons": zones[::-1],
        "piezo_line": list(section.water_table or ()),
        "circles": [{"Xo": x, "Yo": y, "Depth": max(y - np.hypot(x, y), section.base_level)}],
    }
    with tempfile.TemporaryDirectory() as folder:
        return load_slope_data(save_slope_data_to_xlsx(model, f"{folder}/slope.xlsx"))


def xslope_search(section: Section, method: str = "bishop") -> Search:
    """Its default settings from a single starting circle, which is its quickest search."""
    from xslope.search import circular_search

    model = xslope_model(section)
    return lambda: circular_search(model, method)[0][0]["FS"]


def xslope_noncircular_search(section: Section) -> Search:
    from xslope.search import noncircular_search

    model = xslope_model(section) | {"non_circ": seed_along_seam(section), "circular": False}
    return lambda: next((each["FS"] for each in noncircular_search(model, "spencer", diagnostic=False)[0]), math.nan)


def pyslope_search(slope: np.ndarray) -> Search:
    from pyslope import Material, Slope

    unit_weight, cohesion, friction_angle, slope_angle, height, _ = slope.tolist()
    model = Slope(height=height, angle=slope_angle)
    model.set_materials(Material(unit_weight, friction_angle, cohesion, depth_to_bottom=3 * height))
    model.update_analysis_options(slices=50, iterations=10_000)

    def search() -> float:
        try:
            model.analyse_slope()
        except TypeError:  # on some shapes it places a trial point just off its own ground
            return math.nan
        return model.get_min_FOS()

    return search


def timed(searches: list[Search]) -> tuple[float, np.ndarray]:
    """The mean CPU seconds of the searches that gave an answer, and the factors."""
    start = time.process_time()
    factors = np.array([search() for search in searches])
    return (time.process_time() - start) / max(np.isfinite(factors).sum(), 1), factors


def ours(section: Section, method: Method = bishop) -> Search:
    return lambda: method.solve(section).fos


def beside_xslope(our_searches: list[Search], theirs: list[Search]) -> dict[str, tuple[float, np.ndarray]]:
    """Section by section in turn, so that a change in the machine's load falls on both. Ours runs ten times."""
    runs = [(timed([one] * 10), timed([other])) for one, other in zip(our_searches, theirs, strict=True)]
    return {
        name: (float(np.mean([seconds for seconds, _ in column])), np.array([factors[0] for _, factors in column]))
        for name, column in zip(("ours", "xslope"), zip(*runs, strict=True), strict=True)
    }


def report(title: str, results: dict[str, tuple[float, np.ndarray]], reference: np.ndarray) -> None:
    print(f"\n{title}\n| Solver | Time a slope | Times faster than xslope | Median error | Worst error | No answer |")
    for name, (seconds, factors) in results.items():
        answered = np.isfinite(factors)
        errors = excess(factors, reference)[answered]
        speed = f"{seconds * 1e3:,.3f} ms | {results['xslope'][0] / seconds:,.1f}"
        accuracy = f"{np.median(np.abs(errors)):.2%} | {errors[np.abs(errors).argmax()]:+.2%}"
        print(f"| {name} | {speed} | {accuracy} | {(~answered).sum()} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, default=20)
    parser.add_argument("--sections", type=int, default=8)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    warm_up()

    slopes = random_slopes(options.slopes, seed=404) * [1, 1, 1, 1, 1, 0]  # dry, because pyslope has no ru
    plain = [simple_section(*slope) for slope in slopes]
    layered = [layered_section(FIRST_SEED + index) for index in range(options.sections)]
    seamed = [with_seam(section) for section in layered]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        seconds, factors = timed([partial(simple_fos, slopes)] * 200)  # type: ignore[list-item]
        simple = {
            "ours, as one batch": (seconds, factors[0]),
            "ours, one at a time": timed([ours(section) for section in plain]),
            "xslope": timed([xslope_search(section) for section in plain]),
            "pyslope": timed([pyslope_search(slope) for slope in slopes]),
        }
        general = {
            "Bishop, circles": beside_xslope(
                [ours(each) for each in layered], [xslope_search(each) for each in layered]
            ),
            "Spencer, circles": beside_xslope(
                [ours(replace(each, method="spencer"), interslice.SPENCER) for each in layered],
                [xslope_search(each, "spencer") for each in layered],
            ),
            "Spencer, non-circular, with a seam": beside_xslope(
                [ours(each, interslice.SPENCER) for each in seamed],
                [xslope_noncircular_search(each) for each in seamed],
            ),
        }
    report(f"{len(plain)} six-parameter slopes", simple, np.array([exhaustive_fos(slope) for slope in slopes]))
    for title, results in general.items():
        report(f"{len(layered)} layered sections: {title}", results, np.fmin(results["ours"][1], results["xslope"][1]))


if __name__ == "__main__":
    main()
