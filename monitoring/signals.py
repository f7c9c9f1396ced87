from django.dispatch import Signal

# Sent after commit with `storm_id`: when a storm begins, reaches another gauge, or passes a higher trigger.
storm_changed = Signal()

# Sent inside the saving transaction, with `instrument_ids` and the `former_slope_ids` that they stood on.
instrument_saved = Signal()
