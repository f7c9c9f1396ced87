"""ISO dates, which read the same in every country."""

DATE_FORMAT = SHORT_DATE_FORMAT = "Y-m-d"
DATETIME_FORMAT = SHORT_DATETIME_FORMAT = "Y-m-d H:i"
# Django's own English list would take 3/4/2026 for 4 March without asking.
DATE_INPUT_FORMATS = ["%Y-%m-%d", "%Y/%m/%d"]
