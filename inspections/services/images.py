"""Checking that an upload is a whole image of a bounded size, and reading when and where it was taken."""

import hashlib
import io
import struct
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.files import File
from django.utils import timezone
from django.utils.translation import gettext as _
from PIL import ExifTags, Image

from slopeasset.common import confined

MAX_MEGABYTES = 10
MAX_MEGAPIXELS = 52  # a "50 MP" phone camera gives a little over 50
MAX_WEBP_MEGAPIXELS = 25  # decoding takes up to 16 bytes a pixel
ALLOWANCE = confined.Allowance(megabytes=500, seconds=60)
CONTENT_TYPES = {"jpg": "image/jpeg", "png": "image/png", "webp": "image/webp"}
# Pillow calls a JPEG that carries a second picture, as many phones' do, MPO.
EXTENSIONS = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png", "WEBP": "webp"}
DAMAGED = (OSError, EOFError, SyntaxError, ValueError, TypeError, KeyError, ArithmeticError, struct.error)


class Examined(NamedTuple):
    extension: str
    digest: str
    time_and_place: dict[str, datetime | float]  # as far as the camera recorded them


def examine(file: File, exif: bytes = b"") -> Examined:
    if file.size > MAX_MEGABYTES * 2**20:
        raise _refusal(_("A photo can be at most %(limit)s MB.") % {"limit": MAX_MEGABYTES})
    file.seek(0)
    content = file.read()
    try:
        extension, found = confined.call(ALLOWANCE, _decode, content, exif, timezone.get_current_timezone())
    except ValidationError as error:
        raise _refusal(error.messages[0]) from error
    return Examined(extension, hashlib.sha256(content).hexdigest(), found)


def _decode(content: bytes, exif: bytes, zone: tzinfo) -> tuple[str, dict[str, datetime | float]]:
    """The extension, and the time and place. This runs in a child process."""
    too_many_pixels = ValidationError(
        _("A photo can have at most %(limit)s megapixels, or %(webp)s as WebP.")
        % {"limit": MAX_MEGAPIXELS, "webp": MAX_WEBP_MEGAPIXELS}
    )
    Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6  # merely opening a WebP allocates its canvas
    try:
        with Image.open(io.BytesIO(content), formats=["JPEG", "PNG", "WEBP"]) as image:
            if image.width * image.height > (MAX_WEBP_MEGAPIXELS if image.format == "WEBP" else MAX_MEGAPIXELS) * 10**6:
                raise too_many_pixels
            # Only decoding finds a file that was cut short. A JPEG decodes at an eighth of its size.
            image.draft(None, (1, 1))
            image.load()
            extension, exif = EXTENSIONS[str(image.format)], exif or image.info.get("exif", b"")
    except Image.DecompressionBombError as error:
        raise too_many_pixels from error
    except DAMAGED as error:
        raise ValidationError(_("This is not a whole JPEG, PNG or WebP image.")) from error
    with timezone.override(zone):
        return extension, _time_and_place(exif)


def _refusal(message: str) -> ValidationError:
    return ValidationError({"file": message})


def _time_and_place(block: bytes) -> dict[str, datetime | float]:
    """Damaged metadata is no reason to lose a photo."""
    exif = Image.Exif()
    found: dict[str, datetime | float] = {}
    for read in (_time, _place):
        with suppress(*DAMAGED):
            exif.load(block)
            found |= read(exif)
    return found


def _time(exif: Image.Exif) -> dict[str, datetime | float]:
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    moment = datetime.strptime(tags[ExifTags.Base.DateTimeOriginal], "%Y:%m:%d %H:%M:%S")
    offset = tags.get(ExifTags.Base.OffsetTimeOriginal)
    zone = datetime.strptime(offset, "%z").tzinfo if offset else timezone.get_current_timezone()
    return {"taken_at": moment.replace(tzinfo=zone).astimezone(UTC)} if 2000 <= moment.year < 3000 else {}


def _place(exif: Image.Exif) -> dict[str, datetime | float]:
    tags, names = exif.get_ifd(ExifTags.IFD.GPSInfo), ExifTags.GPS
    longitude = _degrees(tags[names.GPSLongitude], tags[names.GPSLongitudeRef])
    latitude = _degrees(tags[names.GPSLatitude], tags[names.GPSLatitudeRef])
    # A camera without a fix writes zeros.
    is_a_fix = (longitude or latitude) and abs(longitude) <= 180 and abs(latitude) <= 90
    return {"longitude": longitude, "latitude": latitude} if is_a_fix else {}


def _degrees(parts: Iterable[float], hemisphere: str) -> float:
    degrees, minutes, seconds = map(float, parts)
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if hemisphere in ("S", "W") else 1)
