from django.dispatch import Signal

# Sent inside the transaction that puts a rule set, and so its checklist, in use.
checklist_changed = Signal()
