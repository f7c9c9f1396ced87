"""Format 1 stored the dotted paths of a job's function and of a session's sign-in backend."""

from django.core import signing
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

WORK_NAMES = {
    "slopeasset.tables.uploads.work": "import_file",
    "scoring.training.fitting.train_in_job": "train_model",
    "scoring.training.registry.preview_in_job": "preview_model",
}
SESSION_SALT = "django.contrib.sessions.SessionStore"


def name_work(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for path, name in WORK_NAMES.items():
        apps.get_model("slopeasset", "Job").objects.filter(work=path).update(work=name)


def keep_people_signed_in(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An inspector who is signed out cannot send what waits on their phone."""
    for session in apps.get_model("sessions", "Session").objects.all():
        try:
            data = signing.loads(session.session_data, salt=SESSION_SALT)
        except signing.BadSignature:  # made under another secret key, so already void
            continue
        if data.get("_auth_user_backend") == "slopeasset.backends.RoleBackend":
            data["_auth_user_backend"] = "slopeasset.accounts.backends.RoleBackend"
            session.session_data = signing.dumps(data, salt=SESSION_SALT, compress=True)
            session.save()


class Migration(migrations.Migration):
    dependencies = [("slopeasset", "0002_initial"), ("sessions", "0001_initial")]
    operations = [migrations.RunPython(name_work), migrations.RunPython(keep_people_signed_in)]
