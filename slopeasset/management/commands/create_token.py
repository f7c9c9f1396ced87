from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from slopeasset.accounts.models import MAX_DAYS, Token, User
from slopeasset.common import commands


class Command(commands.Command):
    help = "Print a new API token, to be sent as `Authorization: Token …`. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        usual = ", ".join(f"{days} if {scope}" for scope, days in Token.USUAL_DAYS.items())
        parser.add_argument("user", help="the user or logger that the token acts as")
        parser.add_argument("--name", default="", help="what will use it")
        parser.add_argument(
            "--scope",
            choices=Token.Scope.values,
            default="",
            help="`readings` can only post readings (default for a person: full)",
        )
        parser.add_argument("--days", type=int, help=f"its life, at most {MAX_DAYS} (default: {usual})")

    def handle(self, user: str, name: str, scope: str, days: int | None, **options: object) -> None:
        if (owner := User.objects.filter(username=user, is_active=True).first()) is None:
            raise CommandError(f"There is no active user or logger “{user}”.")
        token, secret = Token.issue(owner, name, scope, days)
        self.stdout.write(secret)
        self.say(f"It expires on {timezone.localdate(token.expires_at)}.")
        for older in owner.tokens.in_use() if owner.is_logger else ():
            self.say(f"The token in use, {older}, goes on working until {timezone.localdate(older.expires_at)}.")
