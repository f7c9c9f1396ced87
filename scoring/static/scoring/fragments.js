// Fetches a piece of page that the server works out on request.
"use strict";

// Resolves to false if a later request for the same place has overtaken this one.
async function showFragment(place, url, options = {}) {
    const words = place.closest("[data-failed]").dataset;
    place.request?.abort();
    const request = (place.request = new AbortController());
    if (words.waiting && !place.querySelector("[data-ask-again]")) place.textContent = words.waiting;
    place.setAttribute("aria-busy", "true");
    try {
        // A redirect is the sign-in page, which is no answer.
        const response = await fetch(url, { ...options, signal: request.signal, redirect: "error" });
        if (!response.ok) throw new Error(response.statusText);
        place.innerHTML = await response.text();
    } catch {
        if (request.signal.aborted) return false;
        place.textContent = words.failed;
    }
    place.removeAttribute("aria-busy");
    if (!place.querySelector("[data-ask-again]")) return true;
    await new Promise((resolve) => setTimeout(resolve, 1500));
    return place.request === request && showFragment(place, url, options);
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
