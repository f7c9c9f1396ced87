// Keeps the storm page live. One that cannot be refreshed says so, since old advice looks just like new.
const REFRESH_MS = 60_000;

async function refresh() {
    let fresh = null;
    try {
        const answer = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS / 2) });
        // The sign-in page and an error page have no such element.
        fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("storm");
    } catch (error) {
        console.warn(error);
    }
    if (fresh) document.getElementById("storm").replaceWith(fresh);
    document.getElementById("storm-lost").hidden = fresh !== null;
}

setInterval(refresh, REFRESH_MS);
// A browser slows the timers of a tab that is out of sight.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
