"""Arrays in, arrays out, with no Django. Times are seconds since 1970, in rising order; rates are per day."""

HOUR = 3600
DAY = 24 * HOUR
