"""Which versions of a visit count, and which slope its photos belong to. Both follow from the stored reviews."""

from collections.abc import Sequence

from inspections.models import Inspection

Status = Inspection.Status


def settle_versions(record: Inspection, **kwargs: object) -> None:
    """Call it, with the slopes locked, after any version of this visit is approved, withdrawn or reinstated."""
    versions = record.versions()
    for version in versions:
        own_status, successor = version.own_status, _successor(version, versions)
        status = Status.WITHDRAWN if version.withdrawn_at else Status.SUPERSEDED if successor else own_status
        if status != version.status:
            version.status, version.status_set_aside = status, "" if status == own_status else own_status
            version.save(update_fields=["status", "status_set_aside"])
        slope_id = (successor or version).slope_id
        for photo in version.photos.exclude(slope=slope_id):
            photo.slope_id = slope_id
            photo.save(update_fields=["slope"])


def current_version(inspection: Inspection) -> Inspection:
    """The approved revision that has superseded this inspection, or else the inspection itself."""
    if inspection.status != Status.SUPERSEDED:
        return inspection
    return _successor(inspection, inspection.versions()) or inspection


def _successor(version: Inspection, versions: Sequence[Inspection]) -> Inspection | None:
    later = (one for one in reversed(versions) if one.pk > version.pk and not one.withdrawn_at)
    return next((one for one in later if one.own_status == Status.APPROVED), None)
