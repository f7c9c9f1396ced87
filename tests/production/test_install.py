"""The package as users get it, installed away from the checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.servers import ROOT, Installation

pytestmark = pytest.mark.servers
ALONE = ("--quiet", "--no-deps", "--no-build-isolation")
SOLVER_CACHE = "scoring/engine/stability/compiled/__pycache__"


def wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", *ALONE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("slopeasset-*.whl"))


def test_the_demo_works_from_an_installed_package(tmp_path):
    home = tmp_path / "venv"
    venv.create(home)
    # It borrows the libraries that are already here, which does not bring the checkout with them.
    packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run(
        [home / "bin/python", "-m", "pip", "install", *ALONE, "--ignore-installed", wheel(tmp_path)],
        check=True,
        cwd=tmp_path,
    )
    # numba uses these only if they were compiled from the very same source, and otherwise compiles afresh.
    (packages / SOLVER_CACHE).mkdir(exist_ok=True)
    for compiled in (ROOT / SOLVER_CACHE).glob("*.nb?"):
        shutil.copy(compiled, packages / SOLVER_CACHE)

    with Installation(tmp_path / "site", program=[home / "bin/slopeasset"], cwd=tmp_path, PYTHONPATH="") as installed:
        url = installed.serve("demo", "--slopes", "80")
        cookies = CookieJar()
        browser = build_opener(HTTPCookieProcessor(cookies))

        def read(path, form=None):
            with browser.open(url + path, form and urlencode(form).encode()) as response:
                return response.read().decode()

        read("/login/")
        password = re.search(r"manager +(\w+)", installed.log)[1]
        read("/login/", {"username": "manager", "password": password, "csrfmiddlewaretoken": next(iter(cookies)).value})
        risk_list = read("/admin/scoring/score/")
        assert "Simulated data" in risk_list and "is below the required" in risk_list
        for page in (risk_list, read("/admin/"), read("/field/")):
            styles = re.findall(r'href="(/static/[^"]+\.css)"', page)
            assert styles and all(map(read, styles))
        browser.addheaders = [("Accept-Language", "zh-Hans")]
        assert "模拟数据" in read("/admin/scoring/score/")
        assert installed.rows("SELECT 1 FROM scoring_score WHERE failure_likelihood IS NOT NULL")
        assert "ERROR" not in installed.log
