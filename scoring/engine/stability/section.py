"""A slope's cross-section as plain data. Models and forms import this, so it must stay free of numba."""

import math
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any

from scoring.engine.stability.lines import Line, Point, envelope
from scoring.engine.stability.units import (
    Azimuth,
    Cohesion,
    Corners,
    Dip,
    Force,
    Friction,
    FrictionAngle,
    Inclination,
    Pressure,
    Share,
    UnitWeight,
    WallFriction,
)

WATER_UNIT_WEIGHT = 9.81
DEFAULT_BASE_HEIGHTS = 2.0
# The level ground either side of a six-parameter slope, in depths from its crest to its firm base.
LEVEL_GROUND_DEPTHS = 4.0
METHOD_NAMES = (
    "bishop",
    "spencer",
    "morgenstern_price",
    "janbu",
    "janbu_corrected",
    "transfer_implicit",
    "transfer_explicit",
)
SEARCHES = ("circular", "noncircular")
ANCHOR_KINDS = ("anchor", "nail", "geosynthetic")
STORM_VALUES = ("storm_ru", "saturated_unit_weight", "saturated_cohesion", "saturated_friction_angle")


@dataclass(frozen=True)
class HoekBrown:
    """The strength of a rock mass: `sigma_ci` in kPa, with `gsi`, `mi` and `d`, or else with `mb`, `s` and `a`."""

    sigma_ci: float
    gsi: float | None = None
    mi: float | None = None
    d: float | None = None
    mb: float | None = None
    s: float | None = None
    a: float | None = None

    @property
    def constants(self) -> tuple[float, float, float]:
        """mb, s and a."""
        if self.gsi is None or self.mi is None or self.d is None:
            assert self.mb is not None and self.s is not None and self.a is not None
            return self.mb, self.s, self.a
        return (
            self.mi * math.exp((self.gsi - 100) / (28 - 14 * self.d)),
            math.exp((self.gsi - 100) / (9 - 3 * self.d)),
            0.5 + (math.exp(-self.gsi / 15) - math.exp(-20 / 3)) / 6,
        )


@dataclass(frozen=True)
class Layer:
    unit_weight: float
    cohesion: float = 0.0
    friction_angle: float = 0.0
    ru: float = 0.0
    top: Line | None = None
    unit_weight_sd: float | None = None
    cohesion_sd: float | None = None
    friction_angle_sd: float | None = None
    ru_sd: float | None = None
    hoek_brown: HoekBrown | None = None  # in place of cohesion and friction
    # Where its values came from. These two change no result.
    material: str | None = field(default=None, compare=False)
    source: str | None = field(default=None, compare=False)
    storm_ru: float | None = None
    saturated_unit_weight: float | None = None
    saturated_cohesion: float | None = None
    saturated_friction_angle: float | None = None


@dataclass(frozen=True)
class Anchor:
    head: Point
    tip: Point
    force: float
    bond_length: float = 0.0
    active: bool = False
    kind: str | None = None  # a passive bar of no kind adds no friction to the slip
    head_force: float | None = None  # what the head can hold; the whole force if absent

    def pull(self, share_beyond: float) -> float:
        """What it holds with this share of its length beyond a plane of sliding."""
        bonded = share_beyond * math.dist(self.head, self.tip)
        pull = self.force * min(bonded / self.bond_length, 1) if self.bond_length else self.force
        return pull if self.head_force is None else min(pull, self.head_force)


@dataclass(frozen=True)
class Pile:
    """A row of vertical piles. Its force a metre run is given, or worked out from `diameter` and `spacing`."""

    x: float
    bottom: float
    force: float | None = None
    diameter: float | None = None
    spacing: float | None = None
    active: bool = False


@dataclass(frozen=True)
class Surcharge:
    """A vertical pressure on the ground between two x values."""

    start: float
    end: float
    pressure: float
    pressure_end: float | None = None  # the pressure runs straight from `pressure` at the start to this

    @property
    def last_pressure(self) -> float:
        return self.pressure if self.pressure_end is None else self.pressure_end


@dataclass(frozen=True)
class TensionCrack:
    depth: float
    water_depth: float = 0.0


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Wall:
    """A gravity or cantilever wall. Its backfill, water and loads are the section's own."""

    outline: Corners
    unit_weight: UnitWeight
    base_friction: Friction
    bearing_capacity: Pressure  # at which the ground under it fails
    base_adhesion: Cohesion = 0.0
    wall_friction: WallFriction = 0.0


@dataclass(frozen=True)
class Plane:
    dip: Dip
    dip_direction: Azimuth


@dataclass(frozen=True)
class JointSet(Plane):
    cohesion: Cohesion
    friction_angle: FrictionAngle
    water: Share  # 0 is dry, and 1 is full
    bolt_force: Force = 0.0  # a metre run, of all the rows of bolts that are anchored beyond it
    bolt_plunge: Inclination = 0.0
    bolts_active: bool = False


@dataclass(frozen=True)
class Section:
    """The constructor trusts its caller. Anything from outside goes through `parse_section`."""

    ground: Line
    layers: tuple[Layer, ...]
    firm_base: float | None = None
    water_table: Line | None = None
    kh: float = 0.0
    tension_crack: TensionCrack | None = None
    anchors: tuple[Anchor, ...] = ()
    surcharges: tuple[Surcharge, ...] = ()
    circle: Circle | None = None
    polyline: Line | None = None
    method: str | None = None
    search: str | None = None
    min_depth: float | None = None
    ponded: bool | None = None
    piles: tuple[Pile, ...] = ()
    walls: tuple[Wall, ...] = ()
    joints: tuple[JointSet, ...] = ()
    face_direction: float | None = None  # the face's dip direction, which joints need
    storm_water_table: Line | None = None

    def to_dict(self) -> dict[str, Any]:
        return _as_json({name: value for name, value in asdict(self).items() if value != ()})

    @property
    def has_given_slip(self) -> bool:
        return bool(self.circle or self.polyline)

    @property
    def searches_polylines(self) -> bool:
        """A layered section does, unless it says how it is to be solved."""
        if self.search or self.method or self.has_given_slip:
            return self.search == "noncircular"
        return len(self.layers) > 1

    @property
    def lowest(self) -> float:
        return min(y for _, y in self.ground)

    @property
    def highest(self) -> float:
        return max(y for _, y in self.ground)

    @property
    def height(self) -> float:
        return self.highest - self.lowest

    @property
    def steepest_angle(self) -> float:
        return max(math.degrees(math.atan2(abs(b[1] - a[1]), b[0] - a[0])) for a, b in pairwise(self.ground))

    @property
    def has_water_above_toe(self) -> bool:
        """A water table that nowhere rises above the toe leaves the slope itself dry."""
        toe = self.lowest
        return any(y > toe for _, y in self.water_table or ())

    @property
    def storm_inputs(self) -> set[str]:
        """The names of the storm values that it gives."""
        given = {name for layer in self.layers for name in STORM_VALUES if getattr(layer, name) is not None}
        return given | {"storm_water_table"} if self.storm_water_table else given

    @property
    def has_storm_water(self) -> bool:
        return bool(self.storm_inputs & {"storm_ru", "storm_water_table"})

    @property
    def base_level(self) -> float:
        """The firm base, given or assumed."""
        if self.firm_base is None:
            return self.lowest - DEFAULT_BASE_HEIGHTS * self.height
        return self.firm_base

    def with_layers(self, **values: float) -> "Section":
        """The same section with these values in every layer."""
        return replace(self, layers=tuple(replace(layer, **values) for layer in self.layers))  # type: ignore[arg-type]

    def moved(self, origin: Point, sign: int = 1) -> "Section":
        """The same section measured from `origin`, and seen from the other side if `sign` is -1."""

        def point(x: float, y: float) -> Point:
            return sign * (x - origin[0]), y - origin[1]

        def line(points: Line) -> Line:
            return tuple(point(*each) for each in points[::sign])

        def load(old: Surcharge) -> Surcharge:
            (start, _), (end, _) = line(((old.start, 0), (old.end, 0)))
            if sign < 0 and old.pressure_end is not None:
                return Surcharge(start, end, old.pressure_end, old.pressure)
            return replace(old, start=start, end=end)

        return replace(
            self,
            ground=line(self.ground),
            layers=tuple(replace(layer, top=layer.top and line(layer.top)) for layer in self.layers),
            firm_base=None if self.firm_base is None else self.firm_base - origin[1],
            water_table=self.water_table and line(self.water_table),
            storm_water_table=self.storm_water_table and line(self.storm_water_table),
            anchors=tuple(replace(bar, head=point(*bar.head), tip=point(*bar.tip)) for bar in self.anchors),
            surcharges=tuple(map(load, self.surcharges)),
            circle=self.circle and Circle(*point(self.circle.x, self.circle.y), self.circle.radius),
            polyline=self.polyline and line(self.polyline),
            piles=tuple(replace(pile, x=point(pile.x, 0)[0], bottom=pile.bottom - origin[1]) for pile in self.piles),
            walls=tuple(replace(wall, outline=line(wall.outline)) for wall in self.walls),
        )

    def mirrored(self) -> "Section":
        return self.moved((0.0, 0.0), -1)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items() if item is not None}
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    return value


def simple_section(
    unit_weight: float,
    cohesion: float,
    friction_angle: float,
    slope_angle: float,
    height: float,
    ru: float,
    kh: float = 0.0,
    firm_base_depth: float | None = None,
) -> Section:
    """The six-parameter slope: one soil and one face between level ground, with its toe at the origin."""
    height = float(height)
    if firm_base_depth is None or math.isnan(firm_base_depth):
        firm_base, depth = None, DEFAULT_BASE_HEIGHTS * height
    else:
        firm_base, depth = -float(firm_base_depth), float(firm_base_depth)
    run = height * math.tan(math.radians(90 - slope_angle))
    reach = LEVEL_GROUND_DEPTHS * (height + depth)
    return Section(
        ground=((-reach, 0.0), (0.0, 0.0), (run, height), (run + reach, height)),
        layers=(Layer(float(unit_weight), float(cohesion), float(friction_angle), float(ru)),),
        firm_base=firm_base,
        kh=float(kh or 0.0),
    )


def with_water_level(section: Section, level: float) -> Section:
    """Raise the water to `level` metres above the lowest ground, but nowhere above the ground.

    Pore pressure never falls: a higher water table stays, and the solver takes the greater of a
    layer's ru pressure and the water table's.
    """
    y = section.lowest + level
    flat = ((section.ground[0][0], y), (section.ground[-1][0], y))
    measured = envelope(section.ground, flat, min)
    if section.water_table:
        measured = envelope(measured, section.water_table, max)
    return replace(section, water_table=measured)
