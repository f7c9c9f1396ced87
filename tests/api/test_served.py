"""What only a real server and a real browser can show."""

import re
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from tests.conftest import PASSWORD, sign_in


@pytest.mark.servers
def test_behind_a_proxy_the_lock_goes_by_the_address_that_the_proxy_saw(installation):
    installation.env["SLOPEASSET_TRUSTED_PROXY"] = "127.0.0.1"
    installation.start_migrated()
    host = installation.serve().removeprefix("http://")
    installation.python(f"User.objects.create_user('manager', '', {PASSWORD!r}, role='manager')")

    def ask(method, body=None, **headers):
        connection = HTTPConnection(host)
        connection.request(method, "/login/", body, {name.replace("_", "-"): text for name, text in headers.items()})
        return connection.getresponse()

    token = re.search(r"csrftoken=(\w+)", ask("GET").getheader("Set-Cookie"))[1]

    def try_password(password, forwarded_for):
        return ask(
            "POST",
            urlencode({"username": "manager", "password": password, "csrfmiddlewaretoken": token}),
            Content_Type="application/x-www-form-urlencoded",
            Cookie=f"csrftoken={token}",
            Origin=f"https://{host}",
            X_Forwarded_Proto="https",
            X_Forwarded_For=forwarded_for,
        ).status

    # The proxy adds the last address. The client may have written any that come before it.
    assert [try_password("guess", f"198.51.100.{n}, 192.0.2.1") for n in range(5)] == [200] * 4 + [429]
    assert try_password(PASSWORD, "192.0.2.1") == 429
    assert try_password(PASSWORD, "192.0.2.2") == 302


@pytest.mark.browser
def test_the_viewer_needs_a_sign_in_and_sends_requests_under_the_content_policy(live_server, browser, engineer):
    page, complaints, hosts = browser.new_page(), [], set()
    page.on("console", lambda message: "Content Security Policy" in message.text and complaints.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and hosts.add(request.url.split("/")[2]))
    sign_in(page, f"{live_server.url}/api/v1/docs/", engineer)
    page.goto("about:blank")
    page.goto(f"{live_server.url}/api/v1/docs/#/routes/routes_create")
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/v1/routes/") as answer:
        page.get_by_role("button", name="Execute").click()
    assert answer.value.status == 201
    assert (complaints, hosts) == ([], {live_server.url.split("/")[2]})
