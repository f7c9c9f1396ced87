from django.dispatch import Signal

# A request gave up sizing the measures of `slope_ids`, and leaves them to a worker.
sizing_left = Signal()
