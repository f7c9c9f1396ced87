"""The field app in Chromium, with an old phone's size and APIs, worked as an inspector works it."""

import re
import subprocess
from functools import cache
from pathlib import Path

from playwright.sync_api import expect

from tests.conftest import require, sign_in

HERE = {"longitude": 108.3, "latitude": 22.8}
PATIENCE_MS = 30_000
SIGN_IN = re.compile("/login/")


@cache
def removal_of_newer_apis():
    """A script that takes away what iOS 15 or Chrome 80 lacks. It needs the packages that `make test` installs."""
    script = Path(__file__).with_name("old_phone.mjs")
    return subprocess.run([require("node"), script], stdout=subprocess.PIPE, text=True, check=True).stdout


class Phone:
    def __init__(self, browser, link):
        expect.set_options(timeout=PATIENCE_MS)
        self.link, self.errors = link, []
        self.context = browser.new_context(
            viewport={"width": 360, "height": 740},
            is_mobile=True,
            has_touch=True,
            geolocation=HERE,
            permissions=["geolocation"],
            # The first zone to reach each date.
            timezone_id="Pacific/Kiritimati",
        )
        self.context.add_init_script(f"if (location.pathname === '/field/') {removal_of_newer_apis()}")
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error))

    def start(self, user):
        """Sign in, and wait until the app and the slopes are on the phone."""
        sign_in(self.page, f"{self.link.url}/field/", user)
        self.sees("Slopes kept on this phone")
        self.page.wait_for_selector("#status:not([data-offline=pending])", state="attached")

    def signal(self, has_signal):
        self.link.is_down = not has_signal
        self.context.set_offline(not has_signal)

    def sees(self, text, count=None):
        found = self.page.get_by_text(text)
        return expect(found.first).to_be_visible() if count is None else expect(found).to_have_count(count)

    def tap(self, label, within="body"):
        self.page.locator(within).locator("button:visible, a:visible, summary").filter(has_text=label).first.click()

    def choose(self, code):
        self.page.get_by_role("searchbox").fill(code)
        self.page.locator(".listed", has_text=code).first.click()

    def open_slope(self, code):
        self.tap("Find", "#tabs")
        self.choose(code)

    def move_to(self, code):
        self.tap("Wrong slope?")
        self.choose(code)
        self.sees("The draft is saved")

    def send(self):
        self.tap("Send the inspection")
        expect(self.page.get_by_role("heading", name="Outbox")).to_be_visible()

    def begin(self, code, what="Inspect"):
        self.open_slope(code)
        self.page.get_by_role("button", name=what).click()
        self.sees("The draft is saved")

    def no_defects(self, but=None):
        """A tap for each group that is asked."""
        expect(self.page.locator("#worst")).to_be_visible()
        for group in self.page.locator(f"[data-group]:not([data-group={but}])").all():
            first_answer = group.locator(":scope > .row > button").first
            if first_answer.count():
                first_answer.click()

    def photograph(self, code, *contents):
        field = self.page.locator(f"[data-indicator={code}]")
        for count, content in enumerate(contents, start=1):
            field.locator("[type=file]").set_input_files({"name": "p.jpg", "mimeType": "image/jpeg", "buffer": content})
            expect(field.locator("img")).to_have_count(count)

    def outbox_holds(self, state, count=1):
        expect(self.page.locator(f"[data-state={state}]")).to_have_count(count)
