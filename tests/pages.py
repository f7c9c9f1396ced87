"""Filling in a page's form with the test client, as a browser would."""

from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from threading import Barrier

from django.db import connection
from django.test import Client


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.open, self.inside = [], None, False

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name, kind = attributes.get("name"), attributes.get("type")
        if tag == "form":
            self.forms.append({})
        elif not self.forms or "disabled" in attributes:
            return
        elif tag == "input" and name and kind not in ("submit", "file"):
            if kind not in ("checkbox", "radio"):
                self.forms[-1].setdefault(name, []).append(attributes.get("value") or "")
            elif "checked" in attributes:
                self.forms[-1].setdefault(name, []).append(attributes.get("value", "on"))
        elif tag in ("select", "textarea") and name:
            self.open, self.inside = self.forms[-1].setdefault(name, []), tag == "textarea"
        elif tag == "option" and "selected" in attributes and self.open is not None:
            self.open.append(attributes["value"])

    def handle_data(self, data):
        if self.inside:
            self.open.append(data.removeprefix("\n"))

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open, self.inside = None, False


def form_of(page):
    """What the page's main form would post if nothing were typed. It is the last one with a CSRF token."""
    fields = _Fields()
    fields.feed(page.text)
    return [form for form in fields.forms if "csrfmiddlewaretoken" in form][-1]


def at_once(*acts):
    """Run each in a thread with its own connection, all from the same moment, and return what they return."""
    together = Barrier(len(acts))

    def run(act):
        together.wait()
        try:
            return act()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def asks_before_leaving(page):
    """Whether the browser would ask before it left the page. It stays there."""
    return not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
