from rest_framework.routers import SimpleRouter

from scoring.api import back_analysis, backtests, deterioration, sheets, studies, views

router = SimpleRouter()
router.register("scores", views.ScoreViewSet)
router.register("score-history", views.ScoreChangeViewSet)
router.register("flags", views.FlagViewSet)
router.register("runs", views.RunViewSet)
router.register("run-errors", views.RunErrorViewSet)
router.register("rules", views.RulesViewSet, basename="rules")
router.register("cases", views.CaseViewSet)
router.register("models", views.TrainedModelViewSet)
router.register("backtests", backtests.BacktestViewSet)
router.register("deterioration", deterioration.DeteriorationViewSet, basename="deterioration")
router.register("assess", views.AssessViewSet, basename="assess")
router.register("sections", views.CrossSectionViewSet)
router.register("joint-surveys", views.JointSurveyViewSet)
router.register("slips", studies.SlipViewSet, basename="slip")
router.register("reliability", studies.ReliabilityViewSet, basename="reliability")
router.register("remedies", studies.RemedyViewSet, basename="remedy")
router.register("back-analysis", back_analysis.BackAnalysisViewSet, basename="back-analysis")
router.register("sheets", sheets.SheetViewSet)
