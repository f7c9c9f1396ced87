"""A form that is sent twice acts once, and the second answer says so."""

from functools import partial

import pytest

from maintenance.models import Round
from slopeasset.accounts.models import Token
from slopeasset.common.models import Submission
from slopes.models import Failure
from tests.conftest import sign_in
from tests.pages import at_once, form_of, signed_in
from tests.records import days_ago

REPEATED = "It was carried out only the first time"
ADD_FAILURE = "/admin/slopes/failure/add/"
NEW_TOKEN = "/admin/slopeasset/token/new_token/"


@pytest.fixture
def failure(slope):
    return Failure.objects.create(slope=slope, date=days_ago(0), description="A slip")


def failure_form(client, slope):
    return form_of(client.get(ADD_FAILURE)) | {"slope": slope.pk, "date": days_ago(0), "description": "A slip"}


def test_a_second_click_on_resolve_gets_the_first_answer(client, engineer, failure):
    client.force_login(engineer)
    url = f"/admin/slopes/failure/{failure.pk}/resolve/"
    form = form_of(client.get(url)) | {"confirmed": "", "resolution": "Rebuilt"}
    first, second = client.post(url, form), client.post(url, form)
    assert second.url == first.url
    assert REPEATED in client.get(second.url).text


def test_a_button_on_an_old_page_says_what_happened_and_keeps_what_was_typed(client, engineer, viewer, failure):
    client.force_login(engineer)
    page, url = f"/admin/slopes/failure/{failure.pk}/change/", f"/admin/slopes/failure/{failure.pk}/resolve/"
    assert url in client.get(page).text
    form = form_of(client.get(url)) | {"confirmed": "", "resolution": "My long account"}
    failure.resolve(engineer, "Rebuilt")
    answer = client.post(url, form)
    assert "already resolved" in answer.text and "My long account" in answer.text
    assert url not in client.get(page).text
    client.force_login(viewer)
    assert client.post(url, form).status_code == 403


def test_a_round_is_called_once(client, manager, slope):
    client.force_login(manager)
    url = "/admin/scoring/score/"
    asked = client.post(url, {"action": "call_round", "_selected_action": slope.pk})
    form = form_of(asked) | {"confirmed": "", "name": "Spring"}
    assert client.post(url, form).url == client.post(url, form).url == Round.objects.get().get_absolute_url()


def test_reloading_a_new_token_makes_no_other_and_its_secret_is_not_kept(client, engineer):
    client.force_login(engineer)
    form = form_of(client.get(NEW_TOKEN)) | {"confirmed": "", "name": "Logger", "scope": "full"}
    secret = client.post(NEW_TOKEN, form).context["secret"]
    again = client.post(NEW_TOKEN, form, follow=True)
    assert Token.objects.count() == 1
    assert "revoke it and make another" in again.text
    assert secret not in again.text + str(Submission.objects.values().get())


def test_an_add_form_adds_once_and_says_so_once(client, engineer, slope):
    client.force_login(engineer)
    form = failure_form(client, slope)
    client.post(ADD_FAILURE, form)
    assert client.post(ADD_FAILURE, form, follow=True).text.count("was added successfully") == 1
    assert Failure.objects.count() == 1


def test_the_same_values_on_a_new_page_and_other_values_on_the_same_page_are_no_repeat(client, engineer, slope):
    client.force_login(engineer)
    form = failure_form(client, slope)
    for post in (form, form | {"description": "Another slip"}, failure_form(client, slope)):
        client.post(ADD_FAILURE, post)
    assert Failure.objects.count() == 3


def test_a_refused_form_is_refused_again(client, engineer, slope):
    client.force_login(engineer)
    form = failure_form(client, slope) | {"date": ""}
    assert [client.post(ADD_FAILURE, form).status_code for _ in range(2)] == [200, 200]


def test_posts_that_arrive_together_act_once(transactional_db, client, engineer, slope):
    client.force_login(engineer)
    form = failure_form(client, slope)
    answers = at_once(*(partial(signed_in(engineer).post, ADD_FAILURE, form) for _ in range(4)))
    assert {answer.url for answer in answers} == {slope.get_absolute_url()}
    assert Failure.objects.count() == 1


@pytest.mark.browser
def test_a_double_click_still_shows_the_new_token(browser, live_server, engineer):
    page = browser.new_page()
    sign_in(page, live_server.url + NEW_TOKEN, engineer)
    page.fill("[name=name]", "Logger")
    page.dblclick("[name=confirmed]", delay=20)
    assert page.inner_text("#secret").startswith(Token.objects.get().starts_with)
