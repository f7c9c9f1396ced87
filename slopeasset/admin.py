"""Django looks for an app's pages here."""

from slopeasset.accounts.admin import loggers, sign_on_groups, tokens, users
from slopeasset.common.admin import audit, jobs
from slopeasset.notices import admin as notices
from slopeasset.operations import admin as status
from slopeasset.tabular import admin as imports

__all__ = ["audit", "imports", "jobs", "loggers", "notices", "sign_on_groups", "status", "tokens", "users"]
