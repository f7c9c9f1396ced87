from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.utils import timezone


def mark_tokens_for_readings(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("slopeasset", "Token").objects.filter(scope="readings").update(sends_readings=True)


def end_access_of_disabled_users(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    disabled = apps.get_model("slopeasset", "User").objects.filter(is_active=False)
    tokens = apps.get_model("slopeasset", "Token").objects.filter(user__in=disabled, revoked_at=None)
    tokens.update(revoked_at=timezone.now())
    ids = {str(pk) for pk in disabled.values_list("pk", flat=True)}
    live = apps.get_model("sessions", "Session").objects.filter(expire_date__gt=timezone.now())
    for session in live if ids else ():
        if SessionStore().decode(session.session_data).get("_auth_user_id") in ids:
            session.delete()


class Migration(migrations.Migration):
    dependencies = [("sessions", "0001_initial"), ("slopeasset", "0012_loggers_and_sign_on")]

    operations = [
        migrations.RunPython(mark_tokens_for_readings, migrations.RunPython.noop),
        migrations.RunPython(end_access_of_disabled_users, migrations.RunPython.noop),
    ]
