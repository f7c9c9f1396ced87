"""What each paper does besides comparing its methods."""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import chi2, f_classif, mutual_info_classif
from sklearn.preprocessing import minmax_scale

from scoring.engine.errors import gettext_noop
from scoring.engine.learning.cases import FEWEST_FAMILIES, Samples
from scoring.engine.learning.catalogue import METHODS, Exhibit
from scoring.engine.learning.evaluation import FAMILY, RANDOM, Evaluator, Result, groups_for
from scoring.engine.learning.exhibits import SPLITS, lines, table
from scoring.engine.learning.folds import holdout
from scoring.engine.learning.screening import outliers
from scoring.engine.learning.stability_model import PARAMETERS

TRAINING_SHARES = (0.5, 0.6, 0.7, 0.8)
DRAWS_OF_A_SHARE = 3
METHOD, SPLIT = gettext_noop("Method"), gettext_noop("Split")
FIGURES = ("accuracy", "precision", "recall", "auc")


def inputs(samples: Samples, seed: int) -> list[Exhibit]:
    """Wu's look at the inputs. It describes all the cases; no model is fitted by it."""
    X, y, _ = kept = samples.where(~outliers(samples.X))
    varies = np.ptp(X, axis=0) > 0
    scaled = minmax_scale(X[:, varies])
    (chi_square, _), (f, _) = chi2(scaled, y), f_classif(scaled, y)
    columns = np.array(PARAMETERS)[varies], chi_square, f, mutual_info_classif(scaled, y, random_state=seed)
    ranking = list(zip(*(column[np.argsort(-f, kind="stable")].tolist() for column in columns), strict=True))
    explained = PCA().fit(scaled).explained_variance_ratio_.cumsum()
    counts = [
        [gettext_noop("Cases dropped as outliers"), len(samples.y) - len(kept.y)],
        [gettext_noop("Inputs dropped as constant"), int((~varies).sum())],
        [gettext_noop("Components chosen by maximum likelihood"), int(PCA("mle").fit(scaled).n_components_)],
    ]
    return [
        table(gettext_noop("Screening"), ["", gettext_noop("Count")], counts),
        table(
            gettext_noop("Inputs, ranked by their F statistic"),
            [gettext_noop("Input"), gettext_noop("Chi-square"), "F", gettext_noop("Mutual information")],
            ranking,
        ),
        lines(
            gettext_noop("Principal components"),
            gettext_noop("Components kept"),
            gettext_noop("Share of variance explained"),
            {"": (np.arange(1, len(explained) + 1), explained)},
        ),
    ]


def seventy_thirty(evaluator: Evaluator, methods: Sequence[str], samples: Samples) -> Exhibit:
    results = [
        evaluator.judge(method, samples, split, [holdout(samples.y, groups_for(samples, split), 0.7, evaluator.seed)])
        for method in methods
        for split in (RANDOM, FAMILY)
    ]
    return _figures_table(gettext_noop("Trained on 70 %, tested on 30 %"), results)


def five_folds(evaluator: Evaluator, methods: Sequence[str], samples: Samples) -> Exhibit:
    results = [evaluator.cross_validate(method, samples, split, 5) for method in methods for split in (RANDOM, FAMILY)]
    return _figures_table(gettext_noop("Five folds"), results)


def three_gorges(evaluator: Evaluator, methods: Sequence[str], samples: Samples, there: np.ndarray) -> list[Exhibit]:
    """Tests on the cases from `there`, after training on the rest: first with their twins, then without."""
    training = {RANDOM: ~there, FAMILY: ~np.isin(samples.groups, samples.groups[there])}
    if not there.any() or np.bincount(samples.y[training[FAMILY]], minlength=2).min() < FEWEST_FAMILIES:
        return []
    results = [
        evaluator.judge(method, samples, split, [[(np.flatnonzero(train), np.flatnonzero(there))]])
        for method in methods
        for split, train in training.items()
    ]
    twins = {
        RANDOM: gettext_noop("Their near-duplicates trained on"),
        FAMILY: gettext_noop("Their near-duplicates held out too"),
    }
    return [_figures_table(gettext_noop("The Three Gorges cases, held out"), results, twins)]


def training_shares(evaluator: Evaluator, methods: Sequence[str], samples: Samples) -> Exhibit:
    def accuracy(method: str, share: float) -> float | None:
        draws = [holdout(samples.y, samples.groups, share, evaluator.seed + draw) for draw in range(DRAWS_OF_A_SHARE)]
        return evaluator.judge(method, samples, FAMILY, draws).figures["accuracy"]

    return lines(
        gettext_noop("Accuracy by the share of slopes trained on"),
        gettext_noop("Training share"),
        "accuracy",
        {
            METHODS[method].title: (TRAINING_SHARES, [accuracy(method, s) for s in TRAINING_SHARES])
            for method in methods
        },
    )


def times(results: Sequence[Result]) -> Exhibit:
    return table(
        gettext_noop("Accuracy, split by family, and time"),
        [METHOD, "accuracy", gettext_noop("Seconds to train")],
        [[METHODS[r.method].title, r.figures["accuracy"], r.trials[0].fit_seconds] for r in results],
    )


def _figures_table(title: str, results: Sequence[Result], splits: dict[str, str] = SPLITS) -> Exhibit:
    return table(
        title,
        [METHOD, SPLIT, gettext_noop("Tested"), *FIGURES],
        [
            [METHODS[r.method].title, splits[r.split], len(r.trials[0].truth), *(r.figures[name] for name in FIGURES)]
            for r in results
        ],
    )
