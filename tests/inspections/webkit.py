"""WebKitGTK, which has Safari's engine, behind its WebDriver. Playwright drives only builds of its own."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

from tests.conftest import require
from tests.servers import free_port

PATIENCE_MS = 30_000


class WebKit:
    def __init__(self, url):
        self.url = url

    def post(self, path, **body):
        request = Request(f"{self.url}/{path}", json.dumps(body).encode())
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=90) as reply:
                return json.load(reply)["value"]
        except HTTPError as error:
            error.add_note(error.read().decode())  # the driver's own reason
            raise

    def start(self):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:
            try:
                session = self.post("session", capabilities={"alwaysMatch": {"timeouts": {"implicit": PATIENCE_MS}}})
                break
            except URLError:  # the driver is not listening yet
                assert time.monotonic() < deadline
                time.sleep(0.2)
        self.url += f"/session/{session['sessionId']}"

    def open(self, url):
        self.post("url", url=url)

    def run(self, script, *args):
        return self.post("execute/sync", script=script, args=args)

    def find(self, xpath):
        """Waits for the element, and scrolls it clear of the tabs."""
        try:
            found = self.post("elements", using="xpath", value=xpath)
        except HTTPError:
            # A click does not wait for the next page, and the search ends with the page that it began on.
            found = self.post("elements", using="xpath", value=xpath)
        assert found, f"{xpath} is not on this page: {self.run('return document.body.innerText')}"
        element = found[0]
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return f"element/{next(iter(element.values()))}"

    def sees(self, text):
        self.find(f"//*[text()[contains(., '{text}')]]")

    def click(self, xpath):
        self.post(f"{self.find(xpath)}/click")

    def tap(self, label, within=""):
        self.click(f"{within}//*[self::button or self::a][contains(., '{label}')]")

    def type(self, xpath, text):
        self.post(f"{self.find(xpath)}/value", text=text)


@contextmanager
def webkit(home):
    port = free_port()
    command = [require("xvfb-run"), "--auto-servernum", require("WebKitWebDriver"), f"--port={port}"]
    # There is no GPU to draw with.
    environment = os.environ | {"HOME": str(home), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with subprocess.Popen(command, env=environment, start_new_session=True) as driver:
        try:
            browser = WebKit(f"http://127.0.0.1:{port}")
            browser.start()
            yield browser
        finally:
            os.killpg(driver.pid, signal.SIGTERM)
