// What stands around every screen: warnings at the top, and the tabs.
import { config } from "./config.js";
import { address, badge, banner, el, fill, format, link } from "./dom.js";
import { hasArrived, isReport, kindOf, listItems, subjectOf } from "./items.js";
import { contact, isLocked } from "./server.js";

/** `offline` is whether the app will open with no network: pending, ready or impossible. */
export const health = { offline: "pending" };

const status = document.getElementById("status");
const tabs = document.getElementById("tabs");

/** Leaves the page alone when nothing differs, so that a tap is not lost to a redraw. */
export function redraw(element, ...children) {
    const fresh = fill(el("div"), ...children);
    if (fresh.innerHTML !== element.innerHTML) fill(element, [...fresh.childNodes]);
}

export function drawFault(error) {
    const text = format(gettext("Your last change may not be saved on this phone: %(cause)s"), {
        cause: error?.message || error?.name || error,
    });
    document.getElementById("fault")?.remove();
    const notice = el(
        "button",
        { id: "fault", class: "banner bad", role: "alert", onclick: () => notice.remove() },
        text,
    );
    document.body.append(notice);
}

export async function drawFrame(current, argument) {
    const all = await listItems();
    if (isLocked()) return;
    const isOpen = (draft) => ["draft", "move"].includes(current) && draft.id === argument;
    const reportsLeft = all.filter((item) => isReport(item) && item.state === "draft" && !isOpen(item));
    const items = all.filter((item) => !["draft", "sent"].includes(item.state));
    const urgentUnsent = items.some((item) => isReport(item) && !hasArrived(item));
    const rejected = items.some((item) => [item, ...item.photos].some(({ state }) => state === "rejected"));
    status.dataset.offline = health.offline;
    redraw(
        status,
        reportsLeft.map(unfinishedReport),
        urgentUnsent &&
            banner(gettext("A report has not reached the server. If it cannot wait, telephone your manager."), "bad"),
        rejected &&
            current !== "outbox" &&
            link(gettext("Something was rejected. Open the outbox."), address("outbox"), "danger"),
        contact.state === "offline" && banner(gettext("No connection. Your work is kept on this phone.")),
        contact.state === "expired" &&
            link(gettext("Your sign-in has expired. Sign in to send; nothing is lost."), config.urls.signIn, "danger"),
        health.offline === "impossible" && banner(whyNotOffline()),
    );
    const tab = (name, ...label) => el("a", { href: address(name), "aria-current": name === current && "page" }, label);
    redraw(
        tabs,
        tab("visits", gettext("Visits")),
        tab("find", gettext("Find")),
        tab("outbox", gettext("Outbox"), items.length > 0 && badge(String(items.length), "grade-3")),
        tab("sent", gettext("Sent")),
    );
}

function unfinishedReport(draft) {
    const text = gettext("%(kind)s on %(slope)s: begun but not sent. Nobody has been told. Tap to finish it.");
    const words = { kind: kindOf(draft), slope: subjectOf(draft) };
    return link(format(text, words), address("draft", draft.id), "danger");
}

function whyNotOffline() {
    return isSecureContext
        ? gettext("This browser cannot open the app offline. Keep this page open while you have no signal.")
        : gettext(
              "Without HTTPS the app cannot open offline or find your position. Keep this page open while you have no signal.",
          );
}
