"""A file's own words, one header for several columns, and mileposts."""

import json

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from scoring.models import Case
from slopeasset.tabular.models import Import
from slopes.models import Slope
from tests.slopeasset.tabular.helpers import submit, upload

pytestmark = pytest.mark.usefixtures("announced", "jobs_run_at_commit")
KINDS = "code,kind\nA,암반\nB,석축\n"
CASES = "unit_weight,cohesion,friction_angle,slope_angle,height,ru,status\n19,15,28,33,12,0.2,1\n18,5,20,45,15,0.3,0\n"
MILE = 1609.344


def stored(*names):
    return list(Slope.objects.order_by("code").values_list(*names))


def test_an_unknown_word_names_the_option_that_settles_it(db, file):
    with pytest.raises(CommandError, match="--value 'material:암반=<value>'"):
        call_command("import_slopes", file(KINDS), "--map=kind=material")


def test_one_header_feeds_several_columns_each_with_its_own_words(db, file):
    words = ("material:암반=rock", "kind:석축=", "wall:암반=", "wall:석축=yes")
    options = ("--map=kind=material", "--map=kind=wall", *(f"--value={word}" for word in words))
    call_command("import_slopes", file(KINDS), *options)
    assert stored("material", "wall") == [("rock", None), ("", True)]
    assert Slope.objects.get(code="B").original_text == {"material": "석축", "wall": "석축"}


def test_words_are_remembered_until_they_are_replaced_or_their_import_is_undone(load):
    first = load("code,材质\nA,암반\n", values={"材质": {"암반": "soil"}})
    report = load("code,material\nB,암반\n")
    assert report.words == [{"column": "material", "text": "암반", "rows": 1, "value": "soil", "is_remembered": True}]
    second = load("code,material\nC,암반\n", values={"material": {"암반": "rock"}})
    load("code,material\nD,암반\n")
    assert stored("material") == [("soil",), ("soil",), ("rock",), ("rock",)]
    for report in (second, first):
        call_command("undo_import", str(report.import_id), "--yes")
    assert load("code,material\nE,암반\n").error_count == 1


def test_one_users_words_do_not_read_anothers_file(load, engineer, manager):
    assert load("code,material\nA,암반\n", user=engineer, values={"material": {"암반": "rock"}}).stored
    assert not load("code,material\nB,암반\n", user=manager).stored


def test_numbers_and_our_own_words_are_given_a_meaning_for_one_file_only(load, file):
    call_command("import_cases", file(CASES), "--value=status:1=stable", "--value=status:0=failed")
    assert dict(Case.objects.values_list("height", "status")) == {12: "stable", 15: "failed"}
    with pytest.raises(CommandError, match="--value 'status:1="):
        call_command("import_cases", file(CASES.replace("12", "13")))
    load("code,side\nA,left\n", values={"side": {"left": "right"}})
    load("code,side\nB,left\n")
    assert stored("side") == [("right",), ("left",)]


def test_a_meaning_is_checked_as_any_cell_is_and_a_mistyped_column_is_told(load):
    assert load("code,prior_likelihood\nA,C\n", values={"prior_likelihood": {"C": "9"}}).error_count == 1
    assert "no column “materiel”" in load(KINDS, values={"materiel": {"암반": "rock"}}).errors[0].message
    assert "its words were not used" in load(KINDS, values={"material": {"암반": "rock"}}).warnings[0]


def test_the_page_lists_unknown_words_and_takes_their_meanings(office):
    page = submit(office, upload(office, KINDS), column_1="material")
    page = submit(office, page, also_1_0="wall")
    assert [(word["column"], word["text"]) for word in page.context["form"].words] == [
        (column, text) for column in ("material", "wall") for text in ("암반", "석축")
    ]
    assert "--value" not in page.text
    page = submit(office, page, word_0="rock", word_1="-", word_2="-", word_3="True")
    submit(office, page, store="all")
    assert stored("material", "wall") == [("rock", None), ("", True)]
    page = upload(office, "code,kind\nX,석축\n")
    assert page.context["record"].state == Import.State.READY and "as in an earlier import" in page.text


def test_the_api_takes_words(api):
    def post(values):
        body = {"table": "slopes", "file": SimpleUploadedFile("a.csv", b"code,prior_likelihood\nA,C\n")}
        return api.post("/api/v1/imports/", body | {"values": json.dumps(values)}, format="multipart")

    assert post({"prior_likelihood": "C"}).status_code == post(["C"]).status_code == 400
    assert post({"prior_likelihood": {"C": 3}}).status_code == 201
    assert stored("prior_likelihood") == [(3,)]


def test_a_kind_of_wall_is_a_wall_but_a_wish_for_one_is_not(read):
    texts = ("gravity wall", "Soldier piles", "重力式挡墙", "no wall")
    rows = read("code,wall\n" + "".join(f"{number},{text}\n" for number, text in enumerate(texts)))
    assert [row["wall"] for row in rows] == [True, True, True, False]
    for text in ("proposed wall", "wall needed", "拟建挡墙"):
        with pytest.raises(ValidationError, match="--value"):
            read(f"code,wall\nA,{text}\n")


@pytest.mark.parametrize(
    ("header", "cells", "start", "end"),
    [
        ("chainage", "MP 12.5", 12.5 * MILE, None),
        ("chainage", "M.P. 12.5 to M.P. 13", 12.5 * MILE, 13 * MILE),
        ("chainage", "12.5 mi", 12.5 * MILE, None),
        ("chainage", "KP 12.5", 12_500, None),
        ("chainage (miles)", "12.5", 12.5 * MILE, None),
        ("Milepost", "12.5-13", 12.5 * MILE, 13 * MILE),
        ("Milepost (km)", "12.5", 12_500, None),
        ("Begin_MP,End_MP", "12.5,13", 12.5 * MILE, 13 * MILE),
        ("BMP,EMP", "12.5,13", 12.5 * MILE, 13 * MILE),
    ],
)
def test_mileposts_are_read_as_chainage(read, header, cells, start, end):
    (row,) = read(f"code,{header}\nA,{cells}\n")
    assert (row["chainage_start"], row.get("chainage_end")) == pytest.approx((start, end))


@pytest.mark.parametrize(
    "content", ["code,mileage\nA,12.5\n", "code,mileage\nA,MP 12.5\nB,13\n", "code,mileage,MP\nA,,12+300\n"]
)
def test_miles_and_kilometres_are_never_guessed(read, content):
    with pytest.raises(ValidationError, match="miles"):
        read(content, mapping={"mileage": "chainage_start"})
