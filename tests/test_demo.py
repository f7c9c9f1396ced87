import sys

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from demo.failures import add_failures
from demo.register import add_register
from slopes.models import District, Failure, Slope, Stretch


def test_the_demo_is_like_a_real_network_and_its_failures_have_a_hidden_cause(engineer):
    rng = np.random.default_rng(1)
    add_failures(add_register(600, rng, engineer), rng)
    slopes, failures = Slope.objects.all(), list(Failure.objects.all())
    assert slopes.exclude(cohesion=None).count() < 90 < slopes.filter(slope_type="wall").count()
    assert District.objects.exclude(parent=None).exists()
    assert {slope.pk for stretch in Stretch.objects.all() for slope in stretch.slopes()} == {one.pk for one in slopes}
    assert len(failures) / 2 < sum(one.is_minor for one in failures) < len(failures)
    assert any(one.slope_id is None for one in failures) and not Failure.objects.open()
    for record in (*slopes[::60], *failures[::30]):
        record.clean()

    def failures_a_slope(bedrock):
        theirs = slopes.filter(extra__Bedrock=bedrock)
        return Failure.objects.filter(slope__in=theirs).count() / theirs.count()

    assert failures_a_slope("mudstone") > 2.5 * failures_a_slope("limestone")


def test_without_openmp_the_demo_says_what_to_install(monkeypatch, tmp_path):
    (tmp_path / "xgboost.py").write_text("raise ValueError('XGBoost Library (libxgboost.dylib) could not be loaded.')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    with pytest.raises(CommandError, match="brew install libomp"):
        call_command("demo", "--no-serve")
