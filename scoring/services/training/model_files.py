"""The models' files, checked against their checksums. Nothing here parses one, so any page may ask."""

from functools import cache
from hashlib import sha256

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from scoring.engine.learning.catalogue import STARTER_CHECKSUM_FILE, STARTER_FILE
from scoring.models import TrainedModel


class DamagedModel(ValidationError):
    """As a refusal, it reaches the user of a page, command or job as a message."""

    def __str__(self) -> str:
        return str(self.message)


@cache
def starter_version() -> str:
    checksum = STARTER_CHECKSUM_FILE.read_text().strip()
    if sha256(STARTER_FILE.read_bytes()).hexdigest() != checksum:
        raise DamagedModel(_("The starter model is damaged. Install slopeasset again."))
    return f"starter-{checksum[:8]}"


def read_checked(model: TrainedModel) -> bytes:
    try:
        with default_storage.open(model.file.name) as file:
            data = file.read()
    except OSError:
        data = b""
    if sha256(data).hexdigest() != model.checksum:
        raise DamagedModel(
            _("The file of model %(model)s is missing or damaged: %(file)s. Restore it, or roll the model back.")
            % {"model": model.version, "file": model.file.name}
        )
    return data
