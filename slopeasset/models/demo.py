from django.db import models


class DemoMark(models.Model):
    """A row here says that the database holds simulated data."""

    built_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"demo of {self.built_at:%Y-%m-%d}"
