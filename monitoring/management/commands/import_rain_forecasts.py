from monitoring.tables import FORECASTS
from slopeasset.tabular.commands import ImportCommand


class Command(ImportCommand):
    help = "Import forecast rain for gauges. It is kept apart from their readings, and replaces older forecasts."
    table = FORECASTS
