// Fetches a piece of page that the server works out on request.
"use strict";

// Resolves to null if there is no answer. A redirect is the sign-in page, which is none.
async function fetchFragment(url, options) {
    try {
        const response = await fetch(url, { ...options, redirect: "error" });
        return response.ok ? await response.text() : null;
    } catch {
        return null;
    }
}

// Resolves to false if the place has come to want something else meanwhile.
async function showFragment(place, url, options = {}) {
    const words = place.closest("[data-failed]").dataset;
    const wanted = (place.wanted = Symbol());
    if (words.waiting && !place.querySelector("[data-ask-again]")) place.textContent = words.waiting;
    place.setAttribute("aria-busy", "true");
    // The server goes on with a request that is aborted, so quick edits would take all its threads. They take turns.
    await place.lastRequest;
    if (place.wanted !== wanted) return false;
    const fragment = await (place.lastRequest = fetchFragment(url, options));
    if (place.wanted !== wanted) return false;
    if (fragment === null) place.textContent = words.failed;
    else place.innerHTML = fragment;
    place.removeAttribute("aria-busy");
    if (!place.querySelector("[data-ask-again]")) return true;
    await new Promise((resolve) => setTimeout(resolve, 1500));
    return place.wanted === wanted && showFragment(place, url, options);
}

for (const place of document.querySelectorAll("[data-await]")) showFragment(place, place.dataset.await);

// These listen on the document, since a fragment may bring folds and forms of its own. A toggle does not bubble.
document.addEventListener(
    "toggle",
    ({ target }) => {
        if (target.open && target.dataset.load) showFragment(target.querySelector("[data-answer]"), target.dataset.load);
    },
    { capture: true },
);

document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches("[data-ask]")) return;
    event.preventDefault();
    showFragment(form.querySelector("[data-answer]"), `${form.action}?${new URLSearchParams(new FormData(form))}`);
});
