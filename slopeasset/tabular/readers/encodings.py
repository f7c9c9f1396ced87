"""The encoding of a file's text."""

import codecs
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

ESCAPING_CODECS = ("utf-7", "unicode-escape", "raw-unicode-escape", "punycode", "idna")


def encoding_of(data: bytes, chosen: str) -> str | None:
    """The one that the user has chosen, or else the likeliest. None means that this is not text."""
    if chosen:
        return _known(chosen)
    import chardet

    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        exclude_encodings=["utf-7"],  # in which K12+300-K12+420 is other letters
    )["encoding"]


def is_guess(encoding: str, data: bytes, chosen: str) -> bool:
    return not (chosen or data.isascii() or encoding.lower().startswith("utf"))


def _known(name: str) -> str:
    with suppress(LookupError, ValueError):
        "".encode(name)  # refuses codecs that are not for text, such as hex
        if codecs.lookup(name).name not in ESCAPING_CODECS:
            return name
    raise ValidationError(_("“%(name)s” is not the name of an encoding.") % {"name": name})
