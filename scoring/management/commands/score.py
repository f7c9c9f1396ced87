import time

from django.core.management.base import CommandError, CommandParser

from scoring.models import Run, Score
from scoring.services import runs
from scoring.services.training.upkeep import refresh_health_model
from scoring.tasks import score_chunk
from slopeasset.common import commands
from slopeasset.common.task_queue import app, enqueue


class Command(commands.Command):
    help = "Score every slope, as the nightly task does, and wait for the end."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--from-scratch",
            action="store_true",
            help="reuse no score; needed only after editing tables by SQL",
        )

    def handle(self, *args: object, from_scratch: bool, **options: object) -> None:
        while (run := runs.create_run(Run.Trigger.ON_DEMAND, from_scratch=from_scratch)) is None:
            self.finish_run_under_way()
        self.finish(run)
        # After the run, so that a fault in training cannot stop scoring. A model that is put in use re-scores.
        if not run.error and (model := refresh_health_model()):
            self.say(f"Trained {model.version} on the confirmed grades.")
            self.finish_run_under_way()

        for error in run.errors.select_related("slope"):
            self.say(str(error))
        if run.error:
            raise CommandError(f"{run} failed: {run.error}")
        self.say(
            f"{run}: {run.slopes} slopes checked, of which {run.scored} were out of date and scored again. "
            f"{Score.objects.filter(needs_measures=True).count()} need measures and "
            f"{Score.objects.filter(needs_assessment=True).count()} need assessment."
        )
        if run.failed:
            raise CommandError(f"{run.failed} of the slopes could not be fully scored.")

    def finish_run_under_way(self) -> None:
        if run := Run.objects.filter(active=True).first():
            self.say(f"Waiting for {run}, which is under way.")
            self.finish(run)

    def finish(self, run: Run) -> None:
        """Work beside any workers, so that the run ends even if there are none."""
        runs.plan(run.pk)
        if not app.conf.task_always_eager:
            for chunk_id in runs.waiting_chunks(run.pk)[1:]:
                enqueue(score_chunk, chunk_id)
        while run.active:
            if waiting := runs.waiting_chunks(run.pk):
                runs.work_on(waiting[0])
            elif not runs.release_dead_chunks(run.pk):
                time.sleep(0.05)
            run.refresh_from_db()
            if waiting and run.active:
                self.say(f"{run.scored} of {run.to_score} scored")
