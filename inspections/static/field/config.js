// Who is signed in, and the checklist. It comes with the page, and each contact renews it.
export const config = JSON.parse(document.getElementById("config").textContent);
