import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
from django.apps import apps

PACKAGES = ("slopeasset", "slopes", "inspections", "monitoring", "scoring", "maintenance", "desk", "demo")


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # Sorting raises CycleError, which names the circle.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def test_no_model_points_at_a_higher_app():
    # A relation named by a string is no import, so import-linter does not see it. Users do have districts.
    for model in (one for one in apps.get_models() if one._meta.app_label in PACKAGES[1:]):
        related = {field.related_model._meta.app_label for field in model._meta.fields if field.is_relation}
        assert related.isdisjoint(PACKAGES[PACKAGES.index(model._meta.app_label) + 1 :]), model


def test_no_migration_reads_a_starter_that_may_change():
    migrations = Path(__file__).parent.parent.glob("*/migrations/*.py")
    assert not [path for path in migrations if re.search(r"(?im)^from .*starter", path.read_text("utf-8"))]
