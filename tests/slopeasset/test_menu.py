import pytest

from slopeasset.common.admin.navigation import sidebar

pytestmark = pytest.mark.any_database

DAILY_WORK = {
    "viewer": "Dashboard, Risk list, Map, Reports, Notices",
    "manager": "Dashboard, Risk list, Map, Flags, Reports, Notices, One year's programme, "
    "Several years' programmes, Budget forecasts, Work orders, Next visits, Storm page",
    "engineer": "Dashboard, Risk list, Map, Flags, Notices, Work orders, Review queue, Urgent reports, New slopes, "
    "Storm page, Alarms, Slopes",
    "administrator": "Dashboard, Risk list, Map, Reports, Notices, Slopes, Imports, Users, System status",
}


def menu_at(rf, address, user):
    request = rf.get(address)
    request.user = user
    return sidebar(request)


@pytest.mark.parametrize("role", DAILY_WORK)
def test_a_role_sees_its_daily_work_and_the_rest_is_folded(rf, request, role):
    daily, *groups = menu_at(rf, "/admin/", request.getfixturevalue(role))
    assert ", ".join(link["title"] for link in daily["items"]) == DAILY_WORK[role]
    assert groups and all(group["collapsible"] for group in groups)


@pytest.mark.parametrize(
    ("address", "marked"),
    [
        ("/admin/", [("Daily work", "Dashboard")]),
        ("/admin/scoring/score/map/?route=G1", [("Daily work", "Map")]),
        ("/admin/slopes/district/3/change/", [("Register", "Districts")]),
        ("/admin/monitoring/downpour/", []),
    ],
)
def test_only_the_current_page_is_marked(rf, manager, address, marked):
    groups = menu_at(rf, address, manager)
    assert [(group["title"], link["title"]) for group in groups for link in group["items"] if link["active"]] == marked


def test_the_current_pages_group_is_open(client, manager):
    client.force_login(manager)
    assert "<details open>\n        <summary>Register" in client.get("/admin/slopes/district/").text
    assert "<details open>" not in client.get("/admin/slopeasset/notice/").text
