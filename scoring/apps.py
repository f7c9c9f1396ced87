import gc

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ScoringConfig(AppConfig):
    name = "scoring"
    verbose_name = _("Scoring")

    def ready(self) -> None:
        from inspections.services.review import register_grader
        from scoring.checklist_table import CHECKLIST
        from scoring.services.backtests.jobs import backtest_in_job
        from scoring.services.computed_grade import compute
        from scoring.services.question_jobs import answer_in_job
        from scoring.services.sheets.signing import follow_assessment, prepare_in_job
        from scoring.services.training import jobs, registry, upkeep
        from scoring.tables import CASES
        from scoring.tasks import rescore
        from slopeasset.common.jobs import register_work
        from slopeasset.notices.models import Notice
        from slopeasset.notices.wording import register_page
        from slopeasset.tabular.table import register_tables
        from slopes.models import Assessment, Failure
        from slopes.signals import assessment_recorded, import_withdrawn, slopes_changed, standing_changed

        slopes_changed.connect(rescore)
        assessment_recorded.connect(follow_assessment)
        for evidence in (Assessment, Failure):
            standing_changed.connect(upkeep.follow_withdrawal, evidence)
            import_withdrawn.connect(upkeep.follow_undo, evidence)
        register_grader(lambda inspection, versions: compute(inspection, versions).grade)
        register_tables(CASES, CHECKLIST)
        register_page(Notice.Kind.RUN_FAILED, "admin:scoring_run_changelist")
        register_work("study_slope", answer_in_job)
        register_work("prepare_sheet", prepare_in_job)
        register_work("train_model", jobs.train_in_job)
        register_work("backtest", backtest_in_job)
        register_work("preview_model", registry.preview_in_job)
        # A batch makes many small objects and no cycles. At the default threshold of 700,
        # the collector spends a fifth of a run walking them. A chunk's objects stay under this one.
        gc.set_threshold(500_000)
