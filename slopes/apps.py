from typing import Any

from django.apps import AppConfig
from django.db import connections
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


def index_for_search(using: str, **kwargs: Any) -> None:
    """Let PostgreSQL find part of a code or name without reading every slope. SQLite has no such index."""
    connection = connections[using]
    if connection.vendor == "postgresql" and "slopes_slope" in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            cursor.execute(
                "CREATE INDEX IF NOT EXISTS slope_search ON slopes_slope "
                "USING gin (upper(code::text) gin_trgm_ops, upper(name::text) gin_trgm_ops)"
            )


class SlopesConfig(AppConfig):
    name = "slopes"
    verbose_name = _("Register")

    def ready(self) -> None:
        post_migrate.connect(index_for_search, sender=self)
