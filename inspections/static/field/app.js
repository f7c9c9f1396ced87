// Starts the app, and shows the screen that the address names.
import { config } from "./config.js";
import { address, banner, closeDialogs, fill, link } from "./dom.js";
import { draftScreen, moveScreen, reviseScreen } from "./draft-screen.js";
import { findScreen } from "./find-screen.js";
import { drawFault, drawFrame, health, redraw } from "./frame.js";
import { outboxScreen } from "./outbox-screen.js";
import { recordScreen, sentScreen } from "./sent-screen.js";
import { isLocked, isSigningOut } from "./server.js";
import { slopeScreen } from "./slope-screen.js";
import { announce, changes } from "./store.js";
import { sync } from "./sync.js";
import { visitsScreen } from "./visits-screen.js";

const SCREENS = {
    visits: visitsScreen,
    find: findScreen,
    outbox: outboxScreen,
    sent: sentScreen,
    record: recordScreen,
    slope: slopeScreen,
    draft: draftScreen,
    revise: reviseScreen,
    move: moveScreen,
};
// These follow the store. The others hold what the user is typing, and are drawn once.
const LIVE = ["visits", "outbox", "sent", "record"];

const screen = document.getElementById("screen");
let drawn;
let latest = 0;

function route() {
    const [, name, argument = ""] = location.hash.split("/");
    return Object.keys(SCREENS).includes(name) ? [name, decodeURIComponent(argument)] : ["visits"];
}

async function draw() {
    if (isLocked()) return lock();
    const [name, argument] = route();
    const isNew = drawn !== location.hash;
    drawFrame(name, argument);
    if (!isNew && !LIVE.includes(name)) return;
    drawn = location.hash;
    const turn = ++latest;
    if (isNew) {
        closeDialogs();
        fill(screen);
    }
    const content = await SCREENS[name](argument);
    if (turn === latest) redraw(screen, content);
}

/** The page may be the last user's, kept for use offline. Their drafts are not for whoever holds the phone now. */
function lock() {
    drawn = undefined;
    latest++;
    for (const part of document.querySelectorAll("#status, #tabs")) fill(part);
    closeDialogs();
    const why = isSigningOut()
        ? gettext("You have signed out on this phone. The server is told as soon as there is signal. Nothing is lost.")
        : gettext(
              "Somebody has signed in or out since this page was opened. Open it again with signal. Nothing is lost.",
          );
    redraw(screen, banner(why), link(gettext("Open it again"), config.urls.app, "primary"));
}

async function prepareForOffline() {
    try {
        const registration = await navigator.serviceWorker.register(config.urls.worker);
        registration.installing?.addEventListener("statechange", ({ target }) => {
            // The signal went before all of the app had come.
            if (target.state === "redundant" && !registration.active) setOffline("impossible");
        });
        await navigator.serviceWorker.ready;
        setOffline("ready");
        // eslint-disable-next-line compat/compat -- It is asked for only where the browser has it.
        await navigator.storage?.persist?.();
    } catch {
        setOffline(navigator.serviceWorker?.controller ? "ready" : "impossible");
    }
}

function setOffline(state) {
    health.offline = state;
    announce();
}

const marked = new URLSearchParams(location.search).get("slope");
if (marked) history.replaceState(null, "", config.urls.app + address("slope", marked));

// A full or blocked store must never fail unseen.
addEventListener("unhandledrejection", (event) => drawFault(event.reason));
addEventListener("hashchange", draw);
// Another window may have signed out.
addEventListener("storage", () => isLocked() && lock());
addEventListener("online", sync);
addEventListener("offline", sync);
document.addEventListener("visibilitychange", () => document.hidden || (draw(), sync()));
changes.addEventListener("change", draw);

draw();
sync();
prepareForOffline();
