"""Run the suite on a throwaway PostgreSQL: python -m tests.on_postgresql [pytest's arguments]"""

import os
import subprocess
import sys

from tests.servers import Postgres

if __name__ == "__main__":
    with Postgres() as server:
        environment = os.environ | {"TEST_DATABASE_URL": server.url()}
        code = subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment)
    sys.exit(code)
