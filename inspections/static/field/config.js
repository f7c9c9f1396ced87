// Who is signed in, the indicators and their limits. It comes with the page, and each contact renews it.
export const config = JSON.parse(document.getElementById("config").textContent);
