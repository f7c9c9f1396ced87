"""Django looks for an app's models here. Other code imports each from its own package."""

from slopeasset.accounts import models as accounts
from slopeasset.accounts.sign_on import models as sign_on
from slopeasset.common import installation
from slopeasset.common import models as common
from slopeasset.notices import models as notices
from slopeasset.operations import models as operations
from slopeasset.tabular import models as tabular

__all__ = ["accounts", "common", "installation", "notices", "operations", "sign_on", "tabular"]
