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
    if (place.querySelector("[data-ask-again]")) {
        setTimeout(() => place.request === request && showFragment(place, url, options), 1500);
    }
    return true;
}

for (const fold of document.querySelectorAll("details[data-load]")) {
    fold.addEventListener("toggle", () => {
        if (fold.open) showFragment(fold.querySelector("[data-answer]"), fold.dataset.load);
    });
}

for (const form of document.querySelectorAll("form[data-ask]")) {
    form.addEventListener("submit", (event) => {
        event.preventDefault();
        showFragment(form.querySelector("[data-answer]"), `${form.action}?${new URLSearchParams(new FormData(form))}`);
    });
}
