"""The few slopes of the demo that an engineer has studied: a jointed cut, a walled section and a layered one."""

from slopes.choices import Material, SlopeType
from slopes.models import CrossSection, JointSurvey, Slope

FILL = {"unit_weight": 19, "cohesion": 8, "friction_angle": 32}
CLAY = {"unit_weight": 19, "cohesion": 18, "friction_angle": 26}
JOINTS = [
    {"dip": 38, "dip_direction": 172, "cohesion": 55, "friction_angle": 34, "water": 0.3},
    {"dip": 70, "dip_direction": 250, "cohesion": 30, "friction_angle": 34, "water": 0.4},
]
WALLED = {
    "ground": [[-12, 0], [0, 0], [0, 5], [20, 5]],
    "layers": [FILL],
    "walls": [
        {"outline": [[0, 0], [3, 0], [1, 5], [0, 5]], "unit_weight": 24, "base_friction": 0.55, "bearing_capacity": 600}
    ],
    "surcharges": [{"start": 3, "end": 12, "pressure": 10}],
}
LAYERED = {
    "ground": [[0, 0], [20, 0], [28, 6], [30, 6], [38, 12], [70, 12]],
    "layers": [
        CLAY,
        {"top": [[0, -1], [70, 2]], "unit_weight": 18, "cohesion": 6, "friction_angle": 13},
        {"top": [[0, -2], [70, 1]], "unit_weight": 22, "cohesion": 60, "friction_angle": 34},
    ],
    "water_table": [[0, -1], [20, -0.5], [70, 6]],
}


def add_studies() -> None:
    """Each goes to a slope of its kind that has no other evidence. A very small demo may have no such slope."""
    unstudied = Slope.objects.filter(cohesion=None, assessment=None, anchors=False).order_by("pk")
    cuts = unstudied.filter(slope_type=SlopeType.CUT, wall=False)
    if slope := cuts.filter(material=Material.ROCK).first():
        rock = {"unit_weight": 26, "cohesion": 150, "friction_angle": 40, "ru": 0.05}
        _describe(slope, name="Jointed cut (simulated)", height=22, slope_angle=68, **rock)
        JointSurvey.objects.create(slope=slope, face_direction=180, joints=JOINTS)
    if slope := unstudied.filter(slope_type=SlopeType.WALL).first():
        _describe(slope, name="Gravity wall (simulated)", height=5, slope_angle=90, ru=0, **FILL)
        CrossSection.objects.create(slope=slope, geometry=WALLED, includes_supports=True)
    if slope := cuts.filter(material=Material.SOIL).first():
        _describe(slope, name="Cut over a weak seam (simulated)", height=12, slope_angle=34, **CLAY)
        CrossSection.objects.create(slope=slope, geometry=LAYERED)


def _describe(slope: Slope, **values: object) -> None:
    for name, value in values.items():
        setattr(slope, name, value)
    slope.save()
