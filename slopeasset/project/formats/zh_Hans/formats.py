"""ISO dates, as in English: they are usual in Chinese records too, and keep columns narrow."""

DATE_FORMAT = SHORT_DATE_FORMAT = "Y-m-d"
DATETIME_FORMAT = SHORT_DATETIME_FORMAT = "Y-m-d H:i"
# Django's own list spells the last with %n and %j, which strptime does not read as month and day.
DATE_INPUT_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日"]
# Where a page asks for grouping, as for costs. Django's own format has no separator.
THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
