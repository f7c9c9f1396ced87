"""Two usual ways to score a register with the papers' three models alone: XGBoost, a forest and an SVM."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from django.db import connection, models
from django.utils import timezone
from sklearn.ensemble import RandomForestRegressor
from sklearn.svm import SVC
from xgboost import XGBClassifier

from inspections.checklist import Answers
from inspections.models import Inspection
from inspections.starter import STARTER
from scoring.engine.stability.bishop import simple_fos
from slopes.models import Slope
from slopes.quantities import SIX_PARAMETERS

PARAMETERS = [quantity.name for quantity in SIX_PARAMETERS]
CODES = [item.code for item in STARTER.weighted]
TRAINING_ROWS = 366  # as many as there are published cases


class Prediction(models.Model):
    slope_id = models.BigIntegerField(primary_key=True)
    likelihood = models.FloatField()
    fos = models.FloatField()
    grade = models.CharField(max_length=1)
    scored_at = models.DateTimeField()

    class Meta:
        app_label = "benchmarks"

    def __str__(self) -> str:
        return str(self.slope_id)


class Baselines:
    def __init__(self) -> None:
        if Prediction._meta.db_table not in connection.introspection.table_names():
            with connection.schema_editor() as editor:
                editor.create_model(Prediction)
        parameters = np.array(Slope.objects.values_list(*PARAMETERS)[:TRAINING_ROWS])
        fos = simple_fos(parameters)
        graded = pd.DataFrame(Inspection.objects.exclude(grade="").values("grade", "answers")[:TRAINING_ROWS])
        self.classifier = XGBClassifier(n_estimators=100, n_jobs=1).fit(parameters, fos < 1.3)
        self.forest = RandomForestRegressor(101, max_features=5, random_state=0).fit(parameters, fos)
        self.svm = SVC().fit(_indicators(graded.answers), graded.grade)

    def predict(self, parameters: np.ndarray, indicators: np.ndarray) -> zip:
        likelihood = self.classifier.predict_proba(parameters)[:, 1]
        return zip(likelihood.tolist(), self.forest.predict(parameters), self.svm.predict(indicators), strict=True)

    def slope_by_slope(self, slope_ids: list[int]) -> None:
        for slope_id in slope_ids:
            slope = Slope.objects.get(pk=slope_id)
            inspection = Inspection.objects.filter(slope=slope).latest("date")
            parameters = np.array([[getattr(slope, name) for name in PARAMETERS]])
            [result] = self.predict(parameters, _indicators([inspection.answers]))
            Prediction(slope_id, *result, timezone.now()).save()

    def in_bulk(self) -> None:
        """It reads every visit and keeps each slope's last, so it slows with a register's age."""
        slopes = pd.DataFrame(Slope.objects.values_list("pk", *PARAMETERS), columns=["pk", *PARAMETERS])
        visits = Inspection.objects.order_by("slope", "date").values_list("slope", "answers")
        latest = pd.DataFrame(visits, columns=["pk", "answers"]).drop_duplicates("pk", keep="last")
        table, now = slopes.merge(latest, on="pk"), timezone.now()
        results = self.predict(table[PARAMETERS].to_numpy(), _indicators(table.answers))
        Prediction.objects.bulk_create(
            (Prediction(pk, *result, now) for pk, result in zip(table.pk.tolist(), results, strict=True)),
            batch_size=5000,
            update_conflicts=True,
            unique_fields=["slope_id"],
            update_fields=["likelihood", "fos", "grade", "scored_at"],
        )


def _indicators(visits: Iterable[Answers]) -> np.ndarray:
    return np.nan_to_num(np.array([list(map(answers.get, CODES)) for answers in visits], dtype=float))
