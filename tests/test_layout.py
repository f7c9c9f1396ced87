from graphlib import TopologicalSorter

import grimp

PACKAGES = ("slopeasset", "slopes", "inspections", "monitoring", "scoring", "maintenance", "desk", "demo")


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # Sorting raises CycleError, which names the circle.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
