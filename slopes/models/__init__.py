from slopes.models.custom_fields import CustomField, FieldValue
from slopes.models.districts import District
from slopes.models.documents import Document
from slopes.models.evidence import Assessment, CrossSection, JointSurvey
from slopes.models.incidents import Failure, Incident
from slopes.models.materials import LibraryMaterial
from slopes.models.register import Route, Slope, SlopeRecord
from slopes.models.revisions import NewRevision, OwedRevision
from slopes.models.roads import Stretch
from slopes.models.rules import RuleSet

__all__ = [
    "Assessment",
    "CrossSection",
    "CustomField",
    "District",
    "Document",
    "Failure",
    "FieldValue",
    "Incident",
    "JointSurvey",
    "LibraryMaterial",
    "NewRevision",
    "OwedRevision",
    "Route",
    "RuleSet",
    "Slope",
    "SlopeRecord",
    "Stretch",
]
