from rest_framework.routers import SimpleRouter

from maintenance.api import forecasts, losses, multi_year, reports, schedules, storms, views

router = SimpleRouter()
router.register("measures", views.MeasureViewSet)
router.register("work-orders", views.WorkOrderViewSet)
router.register("losses", losses.LossViewSet, "loss")
router.register("loss-rules", losses.LossRulesViewSet)
router.register("my-orders", reports.OwnOrderViewSet, "my-order")
router.register("work-reports", reports.WorkReportViewSet)
router.register("work-photos", reports.WorkPhotoViewSet)
router.register("upkeep-schedules", schedules.ScheduleViewSet)
router.register("programmes", views.ProgrammeViewSet)
router.register("multi-year-programmes", multi_year.MultiYearViewSet)
router.register("programme-items", multi_year.ItemViewSet)
router.register("forecasts", forecasts.ForecastViewSet)
router.register("visits", views.MyVisitViewSet, "my-visit")
router.register("called-visits", views.CalledVisitViewSet)
router.register("rounds", views.RoundViewSet)
router.register("storm-advice", storms.StormAdviceViewSet, "storm-advice")
router.register("closures", storms.ClosureViewSet)
router.register("patrols", storms.PatrolViewSet)
