from slopes.models.evidence import Assessment, CrossSection, Failure, Incident
from slopes.models.register import District, Route, Slope, SlopeRecord
from slopes.models.rules import RuleSet

__all__ = ["Assessment", "CrossSection", "District", "Failure", "Incident", "Route", "RuleSet", "Slope", "SlopeRecord"]
