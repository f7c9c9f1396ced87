"""A checker at a desk: redoes each factor from a printed sheet's figures and equations. It uses no product code."""

import re
from collections import defaultdict

import numpy as np
from scipy.optimize import brentq, fsolve


def cases_in(page):
    """Each load case as (its set of equations, its printed factor, its other figures, its tables by name)."""
    for equations, text in re.findall(r'data-equations="(\w+)">(.*?)</section>', page, re.S):
        given = {symbol: float(value) for symbol, value in re.findall(r'data-symbol="(.+?)">(.+?)<', text)}
        tables = {name: _columns(table) for name, table in re.findall(r'"figures (\w+)(.*?)</table>', text, re.S)}
        yield equations, given.pop("F"), given, tables


def _columns(table):
    rows = [re.findall("<td>(.*?)</td>", row) for row in re.findall("<tr>(<td>[^<].*?)</tr>", table)]
    columns = zip(re.findall("<th>(.+?)<small>", table), np.array([row[1:] for row in rows], float).T, strict=True)
    return defaultdict(lambda: np.zeros(len(rows)), columns, names=[row[0] for row in rows])


def _angles(t):
    return np.sin(np.radians(t["α"])), np.cos(np.radians(t["α"])), np.tan(np.radians(t["φ"]))


def bishop(given, tables):
    t, fos, radius = tables["slices"], 1.0, given.get("r", np.inf)
    (sin, cos, tan), load = _angles(t), t["W"] + t["V"]
    share = 1 if "r" in given else 1 / cos  # Janbu's terms are Bishop's over cos α, without the moments
    for _ in range(200):
        strength = (t["c"] * t["b"] + (load + t["Vp"] / fos - t["u"] * t["b"]) * tan) / (cos + sin * tan / fos)
        resisting = strength - t["Vp"] * sin - t["Hp"] * cos + t["Mp"] / radius
        fos = (share * resisting).sum() / (share * (load * sin + t["H"] * cos - t["M"] / radius)).sum()
    return fos * given.get("f₀", 1)


def spencer(given, tables, half_sine=False):
    t = tables["slices"]
    (sin, cos, tan), load = _angles(t), t["W"] + t["V"]
    shape = np.sin(np.pi * t["b"].cumsum() / t["b"].sum()) if half_sine else np.ones(len(sin))

    def left_over(unknowns):
        fos, tilt = unknowns
        normal = (load + t["Vp"] / fos) * cos - (t["H"] + t["Hp"] / fos) * sin
        resisting = t["c"] * t["b"] / cos + (normal - t["u"] * t["b"] / cos) * tan - t["Vp"] * sin - t["Hp"] * cos
        unheld = load * sin + t["H"] * cos - resisting / fos
        along, across, thrusts, shears = cos + sin * tan / fos, sin - cos * tan / fos, [0], [0]
        for i, ratio in enumerate(tilt * shape):
            thrusts.append(
                (unheld[i] + thrusts[-1] * along[i] + shears[-1] * across[i]) / (along[i] + ratio * across[i])
            )
            shears.append(ratio * thrusts[-1])
        return thrusts[-1], (t["s"] * np.diff(shears) - t["z"] * np.diff(thrusts) - t["M"] - t["Mp"] / fos).sum()

    start = bishop({}, tables), given["λ"]  # Janbu's factor, so that the printed one is not used
    return fsolve(left_over, start)[0]


def thrusts(t, fos):
    found, bends = [0], np.radians(-np.diff(t["α"], prepend=t["α"][0]))
    for bend, friction, driving, resisting in zip(bends, _angles(t)[2], t["T"], t["R"], strict=True):
        carried = max(np.cos(bend) - np.sin(bend) * friction / fos, 0)
        found.append(max(found[-1], 0) * carried + driving - resisting / fos)
    return found[1:]


def transfer_implicit(given, tables):
    return brentq(lambda fos: thrusts(tables["blocks"], fos)[-1], 0.1, 10)


def _wall(given, t):
    sin, cos, width = np.sin(np.radians(given["ω"])), np.cos(np.radians(given["ω"])), given["B"]
    anchors = np.array(t["names"]) == "Anchors"
    normal, held = t["H"].sum() * sin + t["V"].sum() * cos, (anchors * (t["V"] * sin - t["H"] * cos)).sum()
    off_centre = abs(width / 2 - (t["Mr"].sum() - t["Mo"].sum()) / normal)
    pressed = min(3 * (width / 2 - off_centre), width)
    pressure = normal * (1 + 6 * off_centre / width) / width if pressed == width else 2 * normal / pressed
    driving = t["H"].sum() * cos - t["V"].sum() * sin + held
    return {
        "sliding": (given["μ"] * normal + given["ca"] * pressed + held) / driving,
        "overturning": t["Mr"].sum() / t["Mo"].sum(),
        "bearing": given["qu"] / pressure,
    }


def planar(g, tables):
    t = tables.get("bolts", defaultdict(lambda: np.zeros(1)))
    (sin, cos, tan), bolt = _angles(g), np.radians(g["α"] + t["ω"])
    down, out = g["W"] + g["Q"], g["kh"] * g["W"] + g["H"]
    normal = down * cos - out * sin - g["U"] + (t["Ta"] + t["Tp"]) @ np.sin(bolt)
    return (g["c"] * g["L"] + normal * tan + t["Tp"] @ np.cos(bolt)) / (down * sin + out * cos - t["Ta"] @ np.cos(bolt))


def wedge(given, tables):
    t, stays = tables["joints"], tables["joints"]["k"] == 1
    force, bolts, motion, *normals = np.array([tables["vectors"][axis] for axis in ("→E", "→N", "↑")]).T
    normals = np.array(normals)[stays]
    pressing = np.linalg.solve(normals @ normals.T, -normals @ (force + bolts)).clip(0)
    strength = (t["c"] * t["a"])[stays] + pressing * np.tan(np.radians(t["φ"][stays]))
    return (strength.sum() - bolts @ motion) / (force @ motion)


def infinite_slope(g, tables):
    angles, friction = np.radians(np.linspace(1, g["β"], 200)), np.tan(np.radians(g["φ"]))
    return min(2 * g["c"] / (g["γ"] * g["h"] * np.sin(2 * angles)) + (1 - 9.81 / g["γ"]) * friction / np.tan(angles))


def redo(equations, given, tables):
    if "forces" in tables:
        return _wall(given, tables["forces"])[equations]
    if equations == "morgenstern_price":
        return spencer(given, tables, half_sine=True)
    ways = {way.__name__: way for way in (bishop, spencer, transfer_implicit, planar, wedge, infinite_slope)} | {
        "janbu": bishop
    }
    return ways[equations](given, tables)
