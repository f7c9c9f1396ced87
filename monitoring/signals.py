from django.dispatch import Signal

# Sent after commit with `storm_id`: when a storm begins, a gauge joins it, leaves it or is moved, a higher trigger is
# passed, or its rain is corrected downwards.
storm_changed = Signal()

# Sent inside the saving transaction, with `instrument_ids` and the `former` instruments, as they were stored before.
instrument_saved = Signal()
