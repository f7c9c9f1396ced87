"""The web server keeps watch on the rest, because a dead beat or worker cannot announce itself."""

import logging
import time
from threading import Thread

from django.db import Error as DatabaseFault
from django.db import connection
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext

from slopeasset.accounts.access import ADMINISTRATORS_ONLY
from slopeasset.accounts.models import User
from slopeasset.common import disk
from slopeasset.common.installation import note_clock
from slopeasset.common.types import Context
from slopeasset.notices.delivery import notify, send_notices
from slopeasset.notices.escalation import escalate_notices
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import Districts, Message
from slopeasset.operations.models import Pulse
from slopeasset.operations.pulses import SECONDS_APART, SILENT_AFTER_SECONDS
from slopeasset.operations.status import Finding, SystemStatus, disk_finding

logger = logging.getLogger(__name__)
# These may be starting along with the server, or catching up with the clock.
OTHER_PROCESSES = {"broker", *Pulse.Part.values}
# These bear on what everybody sees and saves. The rest are shown to administrators.
SHOWN_TO_ALL = {"clock", "disk", "files", "database"}


class Watch:
    """It keeps what it found in memory, so that the banner costs no query and shows when nothing can be stored."""

    def __init__(self) -> None:
        self.troubles: list[Finding] = []
        self._wrong_before: set[str] = set()
        self._untold: dict[str, Finding] = {}  # by event. A notice cannot be stored while the database takes no writes
        self._hour_first_told: dict[str, str] = {}  # by a trouble's name
        self._told_and_lasting: set[str] = set()
        self._began = time.monotonic()

    def start(self) -> None:
        self._began = time.monotonic()
        Thread(target=self._keep_looking, name="watch", daemon=True).start()

    def _keep_looking(self) -> None:
        while True:
            for step in (self._note_clock, self._look, self._tell):
                try:
                    step()
                except Exception as error:
                    disk.note_if_out_of_space(error)
                    logger.warning("The watch on the system was cut short, and will go on: %r", error)
            connection.close()
            time.sleep(SECONDS_APART)

    def _note_clock(self) -> None:
        try:
            note_clock()
        except DatabaseFault:
            self._began = time.monotonic()  # nor can the other processes write, so their silence is no fault of theirs
            raise

    def _look(self) -> None:
        if (space := disk_finding()).is_wrong:
            self.troubles = [space, *(one for one in self.troubles if one.part != space.part)]
        wrong = [finding for finding in SystemStatus().findings if finding.is_wrong]
        has_waited = time.monotonic() - self._began > SILENT_AFTER_SECONDS
        lasting = self._wrong_before if has_waited else set()
        self.troubles = [one for one in wrong if one.part not in OTHER_PROCESSES or one.part in lasting]
        self._wrong_before = {one.part for one in wrong}

    def _events(self) -> dict[str, Finding]:
        """A trouble is a new event each day that it lasts, and when it comes back, but at most once an hour."""
        troubles = {f"{one.part}:{one.code}": one for one in self.troubles}
        hour = timezone.now().strftime("%Y%m%d%H")
        self._told_and_lasting &= troubles.keys()
        for name in troubles.keys() - self._told_and_lasting:
            if self._hour_first_told.get(name) != hour:
                self._hour_first_told[name] = hour
                self._told_and_lasting.add(name)
        return {f"{name}:{self._hour_first_told[name]}:{timezone.localdate()}": one for name, one in troubles.items()}

    def _tell(self) -> None:
        self._untold |= self._events()
        for event, trouble in list(self._untold.items()):
            administrators = list(User.with_role(ADMINISTRATORS_ONLY).values_list("pk", flat=True))
            facts = {"part": trouble.part, "code": trouble.code, "details": trouble.values}
            notify(
                Notice.Kind.SYSTEM, event, None, (), to=administrators, is_late=trouble not in self.troubles, **facts
            )
            del self._untold[event]
        if any(trouble.part in OTHER_PROCESSES for trouble in self.troubles):
            # No worker may be left to do it, for this notice or for an alarm.
            escalate_notices.run()
            send_notices.run()


watch = Watch()


def banner(request: HttpRequest) -> Context:
    """A context processor. It is lazy, as a page renders many templates and only one shows the banner."""
    return {
        "troubles": lambda: [one for one in watch.troubles if one.part in SHOWN_TO_ALL or request.user.is_superuser]
    }


def word_trouble(notice: Notice, districts: Districts) -> Message:
    trouble = Finding(notice.values["part"], notice.values["code"], notice.values["details"], is_wrong=True)
    subject = gettext("%(kind)s: %(about)s") % {"kind": notice.get_kind_display(), "about": trouble.title}
    # Managers see the notice too, and cannot open the status page. An administrator finds its link in the banner.
    late = [gettext("This could not be sent at the time, and may have passed.")] if notice.values.get("is_late") else []
    return Message(subject, [trouble.message, *late], reverse("admin:index"))
