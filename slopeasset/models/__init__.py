from slopeasset.discovery import import_submodules
from slopeasset.models.audit import AuditEntry, Record
from slopeasset.models.demo import DemoMark
from slopeasset.models.jobs import Job, Status
from slopeasset.models.notices import Notice
from slopeasset.models.users import User

__all__ = ["AuditEntry", "DemoMark", "Job", "Notice", "Record", "Status", "User"]

import_submodules(__name__)
