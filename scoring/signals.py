from django.dispatch import Signal

# Sent with `slope_ids`, once a batch's scores are stored.
slopes_scored = Signal()
