import signal
import sys

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.utils import translation
from waitress import create_server

from scoring.engine.stability.analysis import warm_up
from slopeasset.accounts.models import User
from slopeasset.common import commands
from slopeasset.common.installation import adopt_time_zone
from slopeasset.notices.delivery import is_server
from slopeasset.operations.watch import watch
from slopeasset.project.embedded import start_workers_and_beat
from slopeasset.project.lanes import Lanes
from slopes.models import CrossSection

# Requests that wait their turn each keep one open, and must leave room for pages.
MOST_CONNECTIONS = 400
# After each query a request waits this long for a thread that is computing. Python's own 5 ms add up to seconds.
SECONDS_BETWEEN_THREADS = 0.0005


class Command(commands.Command):
    help = "Migrate the database and serve. With no REDIS_URL, tasks and their schedule run in this process too."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")

    def handle(self, host: str, port: int, **options: object) -> None:
        self.check()
        call_command("migrate", verbosity=0, interactive=False)
        adopt_time_zone()
        translation.deactivate()
        proxy = {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
        try:
            server = create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                _dispatcher=Lanes(),
                connection_limit=MOST_CONNECTIONS,
                asyncore_use_poll=True,
                **proxy if settings.TRUSTED_PROXY else {},
            )
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
        # Loading the solver takes a second, or several the first time, which no inspector should wait for.
        warm_up(general=CrossSection.objects.exists())
        if not settings.REDIS_URL:
            start_workers_and_beat()
        watch.start()
        is_server.set()
        sys.setswitchinterval(SECONDS_BETWEEN_THREADS)
        if not User.objects.exists():
            self.say("Nobody can sign in yet. Run `slopeasset createsuperuser`.")
        self.say(f"Serving on http://{host}:{port}/ with data in {settings.DATA_DIR}. Stop with Ctrl-C.")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        server.run()
