"""Kinds of number that rock, wall and transfer problems hold. `records.read` refuses one outside its range."""

from typing import Annotated, NamedTuple

from scoring.engine.stability.lines import Point


class Range(NamedTuple):
    """Of a number, or of the length of a list."""

    low: float
    high: float


Dip = Annotated[float, Range(0, 90)]  # degrees below the horizontal
SteepDip = Annotated[float, Range(0.1, 90)]
Inclination = Annotated[float, Range(-90, 90)]
Azimuth = Annotated[float, Range(0, 360)]  # degrees clockwise from north
FrictionAngle = Annotated[float, Range(0, 70)]
Friction = Annotated[float, Range(0, 2)]  # the tangent of that
Size = Annotated[float, Range(0.01, 10_000)]  # m
Distance = Annotated[float, Range(0, 10_000)]
UnitWeight = Annotated[float, Range(0.1, 35)]  # kN/m³
Cohesion = Annotated[float, Range(0, 10_000)]  # kPa
Pressure = Annotated[float, Range(0, 100_000)]
Force = Annotated[float, Range(0, 1e9)]  # kN, or kN per metre run
Share = Annotated[float, Range(0, 1)]
Corners = Annotated[tuple[Point, ...], Range(3, 20)]
WallFriction = Annotated[float, Range(0, 45)]  # degrees
