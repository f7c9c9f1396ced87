from django.apps import AppConfig


class DeskConfig(AppConfig):
    name = "desk"

    def ready(self) -> None:
        from desk.services.digest import word_digest
        from slopeasset.notices.models import Notice
        from slopeasset.notices.wording import register_wording

        register_wording(Notice.Kind.DIGEST, word_digest)
