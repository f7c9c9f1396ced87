from slopeasset.common.task_queue import app

SECONDS_BETWEEN_LOOKS = 300


@app.task
def look_for_silence() -> None:
    from monitoring.services.checks import report_silence

    report_silence()


app.add_periodic_task(SECONDS_BETWEEN_LOOKS, look_for_silence.s(), name="look-for-silence")
