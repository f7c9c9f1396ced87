from django.dispatch import Signal

# Sent after commit with `storm_id`: when a storm begins, reaches another gauge, or passes a higher trigger.
storm_changed = Signal()
