"""Doing the tutorial as a reader does, in a terminal and a browser."""

import os
import pty
import subprocess
import sys
from pathlib import Path
from select import select

from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.docs import markdown
from tests.servers import ROOT, free_port, migrated_sqlite

PAGE = markdown.DOCS / "tutorial.md"
PATIENCE_SECONDS = 120
USERNAME = "reader"
ANSWERS = {"Username": USERNAME, "Email address": "", "Password:": PASSWORD, "Password (again):": PASSWORD}


class Terminal:
    """A shell in the installation's folder, running the tutorial's commands from after the install up to `serve`."""

    def __init__(self, installation):
        _install, *blocks, _throw_away = markdown.shell_blocks(PAGE)
        port = free_port()
        self.url, self.shown = f"http://127.0.0.1:{port}", ""
        script = "".join(blocks).replace("slopeasset serve", f"slopeasset serve --port {port}")
        # Migrating from nothing takes many seconds, and other tests do it.
        (installation.folder / "tutorial").mkdir()
        (installation.folder / "tutorial/slopeasset.sqlite3").write_bytes(migrated_sqlite())

        activated = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
        our_end, its_end = pty.openpty()
        self.line = os.fdopen(our_end, "r+b", buffering=0)
        self.shell = subprocess.Popen(
            ["bash", "-ec", script],
            cwd=installation.folder,
            env=installation.env | activated,
            stdin=its_end,
            stdout=its_end,
            stderr=its_end,
            start_new_session=True,
        )
        os.close(its_end)
        installation.processes.append(self.shell)

        for question, answer in ANSWERS.items():
            self.wait_for(question)
            self.line.write(f"{answer}\n".encode())
        self.wait_for("Serving on")

    def wait_for(self, words):
        while words not in self.shown:
            assert select([self.line], [], [], PATIENCE_SECONDS)[0], f"It went silent after: {self.shown}"
            try:
                self.shown += self.line.read(4096).decode(errors="replace")
            except OSError as error:
                raise AssertionError(f"It stopped after: {self.shown}") from error


def open_from_menu(page, group, name):
    section = page.locator("#nav-sidebar-apps details", has=page.locator("summary", has_text=group))
    if section.get_attribute("open") is None:
        section.locator("summary").click()
    section.get_by_role("link", name=name, exact=True).click()


def open_risk_list(page):
    page.get_by_role("link", name="Risk list", exact=True).first.click()
    page.get_by_text("With the ticked slopes").first.wait_for(state="attached")


def open_first_slope(page):
    first = page.locator("tbody").get_by_role("link").first
    expect(first).to_contain_text("SAMPLE-07")
    first.click()


def inspect(page):
    page.get_by_role("link", name="Inspect", exact=True).click()
    page.get_by_role("button", name="Inspect", exact=True).click()
    for answer, groups in (
        ("No defects", ("Drains", "Ground")),
        ("Not present", ("Surface", "Walls", "Nets, anchors and piles")),
    ):
        for group in groups:
            card = page.locator("[data-group]", has=page.get_by_role("heading", name=group, exact=True))
            card.get_by_role("button", name=answer).first.click()
    page.locator("[data-indicator=K1] input").first.fill("1.5")
    for code, choice in {"K2": "on the verge", "K3": "limited", "K4": "adverse", "F1": "every 2 years"}.items():
        page.locator(f"[data-indicator={code}]").get_by_text(choice, exact=True).click()
    page.get_by_role("button", name="Send the inspection").click()
    page.get_by_text("Received", exact=True).wait_for()


def approve(page, url):
    page.goto(url)
    open_from_menu(page, "Inspections", "Review queue")
    page.locator("#result_list tbody a").first.click()
    with page.expect_navigation():
        page.get_by_role("button", name="Approve").click()
