from slopeasset.common.task_queue import app
from slopes.services.revisions import give_owed_revisions

SECONDS_BETWEEN_LOOKS = 3


@app.task
def look_for_freed_slopes() -> None:
    give_owed_revisions()


app.add_periodic_task(
    SECONDS_BETWEEN_LOOKS, look_for_freed_slopes.s(), name="look-for-freed-slopes", expires=SECONDS_BETWEEN_LOOKS
)
