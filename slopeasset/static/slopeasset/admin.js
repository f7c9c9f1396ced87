// What every admin page needs besides the theme's own script.
"use strict";

// The server acts once on a form that is sent twice, but the browser would drop the first answer,
// and a new token is shown only in that one.
document.addEventListener("click", (event) => {
    const button = event.target.closest("button, input");
    if (event.detail > 1 && button?.type === "submit" && button.form?.method === "post") event.preventDefault();
});

// Ask before edits are lost. The values are compared, because scripts change them without any event.
document.addEventListener("DOMContentLoaded", () => {
    const mark = document.querySelector("[data-ask-before-leaving]");
    if (!mark) return;
    const form = mark.closest("form");
    const values = () => new URLSearchParams(new FormData(form)).toString();
    let safe = mark.dataset.askBeforeLeaving === "always" ? null : values();
    form.addEventListener("submit", () => (safe = values()));
    window.addEventListener("beforeunload", (event) => {
        if (values() !== safe) event.preventDefault();
    });
});
