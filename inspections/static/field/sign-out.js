// Signing out. The app closes at once, and the server ends the session when it next hears from this browser.
import { ask, banner, format } from "./dom.js";
import { isReport, kindOf, listItems, subjectOf } from "./items.js";
import { beginSignOut } from "./server.js";
import { sync } from "./sync.js";

export async function signOut() {
    const unsent = (await listItems()).filter((item) => item.state !== "sent");
    if (unsent.length && !(await agreesToLeave(unsent))) return;
    beginSignOut();
    sync();
}

function agreesToLeave(unsent) {
    const untold = unsent.filter((item) => item.state !== "received");
    const lackingPhotos = unsent.filter((item) => item.state === "received");
    const named = (text, items) => items.map((item) => format(text, { kind: kindOf(item), slope: subjectOf(item) }));
    const reports = named(
        gettext("%(kind)s on %(slope)s: not sent. Nobody has been told. If it cannot wait, telephone your manager."),
        untold.filter(isReport),
    );
    const lines = [
        reports.map((text) => banner(text, "bad")),
        named(
            gettext("%(kind)s on %(slope)s: not sent. Nobody has been told."),
            untold.filter((item) => !isReport(item)),
        ),
        named(gettext("%(kind)s on %(slope)s: some photos are not sent."), lackingPhotos),
        gettext("It stays on this phone, and cannot be sent until you sign in here again."),
    ];
    return ask(gettext("Sign out with work unsent?"), lines.flat(), gettext("Sign out anyway"), "");
}
