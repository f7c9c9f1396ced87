from slopeasset.celery import app

SECONDS_BETWEEN_LOOKS = 300


@app.task
def look_for_silence() -> None:
    from monitoring.checking import report_silence

    report_silence()


app.add_periodic_task(SECONDS_BETWEEN_LOOKS, look_for_silence.s(), name="look-for-silence")
