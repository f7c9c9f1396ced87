"""Real processes for tests and benchmarks: throwaway PostgreSQL and Redis on loopback, and the product itself."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import psycopg

ROOT = Path(__file__).resolve().parent.parent
# The libraries' own migrations, and the starter rows that are stored after migrating.
ALSO_SHAPES_A_NEW_DATABASE = (
    "requirements.txt",
    "maintenance/services/catalogue.py",
    "monitoring/services/starters.py",
)


def find_program(name):
    # Debian keeps PostgreSQL's server programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else shutil.which(name) or shutil.which(name, path="/usr/sbin")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=90, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(pause)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, durable=False):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="slopeasset-pg-"))
        self.options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c shared_buffers=512MB"
        if not durable:
            self.options += " -c fsync=off"
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb",
            "-D",
            "data",
            "-U",
            "slopeasset",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        )

    def _run(self, program, *arguments):
        command = [find_program(program), *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", self.options, "-w", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def url(self, database="postgres"):
        return f"postgres://slopeasset@127.0.0.1:{self.port}/{database}"

    def new_database(self, copy_of="template1"):
        name = f"db_{uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self.url(name)

    def migrated_database(self):
        """A new database with the product's empty tables. They are copied, since migrating takes many seconds."""
        return self.new_database(self._migrated_once)

    @cached_property
    def _migrated_once(self):
        url = self.new_database()
        with tempfile.TemporaryDirectory() as folder:
            Installation(folder, DATABASE_URL=url).run("migrate")
        return url

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)


class PgBouncer:
    """In transaction mode. It wipes a session after each transaction, as a busy pool would seem to."""

    def __init__(self, postgres):
        self.postgres, self.port = postgres, free_port()

    def url(self, direct_url):
        return direct_url.replace(f":{self.postgres.port}/", f":{self.port}/")

    def __enter__(self):
        folder = self.postgres.folder
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port} user=slopeasset\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\nserver_reset_query = DISCARD ALL\nserver_reset_query_always = 1\n"
        )
        command = [find_program("pgbouncer"), "--quiet", "pgbouncer.ini"]
        self.process = subprocess.Popen(command, cwd=folder, user=self.postgres.user)
        wait_until(lambda: is_listening(self.port), "PgBouncer")
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        """Start empty: nothing is saved."""
        command = [
            find_program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port), "Redis")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()


class Installation:
    """The product as its users run it: separate processes that share a data folder and an environment."""

    def __init__(self, folder, program=(sys.executable, str(ROOT / "manage.py")), cwd=ROOT, **settings):
        self.folder, self.program, self.cwd = Path(folder), program, cwd
        self.folder.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        own = {"SLOPEASSET_DATA_DIR": str(self.folder / "data"), "DATABASE_URL": "", "REDIS_URL": ""}
        self.env = inherited | own | settings
        self.processes = []

    @property
    def sqlite_file(self):
        return self.folder / "data" / "slopeasset.sqlite3"

    def start_migrated(self, postgres=None):
        """Give it the database that `migrate` would, as a copy: on that PostgreSQL server, or else in SQLite."""
        if postgres:
            self.env["DATABASE_URL"] = postgres.migrated_database()
        else:
            self.sqlite_file.parent.mkdir(exist_ok=True)
            self.sqlite_file.write_bytes(migrated_sqlite())

    def run(self, *arguments, check=True):
        command = [*self.program, *map(str, arguments)]
        result = subprocess.run(command, env=self.env, cwd=self.cwd, capture_output=True, text=True, timeout=3600)
        assert not check or result.returncode == 0, result.stderr
        return result

    def python(self, code):
        """Run code inside the installation, and return what it prints."""
        return self.run("shell", "-v0", "-c", code).stdout.strip()

    def rows(self, sql):
        """Read the database directly, without the cost of starting the product."""
        if url := self.env["DATABASE_URL"]:
            with psycopg.connect(url) as database:
                return database.execute(sql).fetchall()
        with closing(sqlite3.connect(self.sqlite_file, timeout=60)) as database:
            return database.execute(sql).fetchall()

    def spawn(self, *command):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, env=self.env, cwd=self.cwd, stdout=log, stderr=log, start_new_session=True
            )
        self.processes.append(process)
        return process

    def serve(self, *command):
        port = free_port()
        process = self.spawn(*self.program, *command or ["serve"], "--port", str(port))
        wait_until(lambda: is_listening(port) or process.poll() is not None, "the server", seconds=300)
        assert process.poll() is None, self.log
        return f"http://127.0.0.1:{port}"

    def celery(self, *arguments):
        return self.spawn(sys.executable, "-m", "celery", "-A", "slopeasset", *arguments)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def kill(self, process):
        """Kill it and its children with no warning, as a power cut would."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.processes.remove(process)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in list(self.processes):
            self.kill(process)


@cache
def migrated_sqlite():
    """What `migrate` makes. It takes many seconds, so it is kept between runs until a migration changes."""
    sources = [*sorted(ROOT.glob("*/migrations/*.py")), *(ROOT / name for name in ALSO_SHAPES_A_NEW_DATABASE)]
    digest = sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    kept = ROOT / ".pytest_cache" / f"{digest}.sqlite3"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            installation = Installation(folder)
            installation.run("migrate")
            installation.sqlite_file.replace(kept)
    return kept.read_bytes()
