from django.db import models


class Receipt(models.Model):
    """What was first posted under an id. It outlasts any review or correction of the record itself."""

    id = models.UUIDField(primary_key=True)
    fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return str(self.id)
