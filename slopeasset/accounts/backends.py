from django.apps import apps
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest

from slopeasset.accounts.access import may
from slopeasset.accounts.models import User


class RoleBackend(ModelBackend):
    """Answers Django's permission questions from the user's role, instead of from stored permissions."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **kwargs: object
    ) -> User | None:
        user = super().authenticate(request, username, password, **kwargs)
        return user if user and user.may_use_password else None

    def has_perm(self, user_obj: User | AnonymousUser, perm: str, obj: object = None) -> bool:
        app_label, _, codename = perm.partition(".")
        action, _, model_name = codename.partition("_")
        try:
            return may(user_obj, action, apps.get_model(app_label, model_name))
        except LookupError:
            return False

    def has_module_perms(self, user_obj: User | AnonymousUser, app_label: str) -> bool:
        return any(may(user_obj, "view", model) for model in apps.get_app_config(app_label).get_models())
