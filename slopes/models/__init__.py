from slopes.models.evidence import Assessment, CrossSection, Failure, Incident, StabilityState
from slopes.models.register import District, Material, Route, Side, Slope, SlopeRecord
from slopes.models.rules import RuleSet

__all__ = [
    "Assessment",
    "CrossSection",
    "District",
    "Failure",
    "Incident",
    "Material",
    "Route",
    "RuleSet",
    "Side",
    "Slope",
    "SlopeRecord",
    "StabilityState",
]
