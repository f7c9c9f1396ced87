import { position } from "./device.js";
import { address, banner, button, el, fill, labelled, listed, quiet } from "./dom.js";
import { askServer, best, byNearness, byText, codeOnMarker } from "./search.js";
import { fileButton } from "./photo-picker.js";
import * as store from "./store.js";

const TYPING_PAUSE_MS = 400;

const distance = (metres) => (metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`);

export async function findScreen() {
    const results = el("div", { class: "stack" });
    let slopes = await store.all("slopes");
    let current, pause;

    function show() {
        const rows = best(slopes, current).map(({ slope, rank }) =>
            listed(
                address("slope", slope.code),
                slope.code,
                current.showsDistance && distance(rank),
                quiet(slope.name, slope.place),
            ),
        );
        fill(results, rows.length ? rows : quiet(gettext("No slope on this phone matches.")));
    }

    /** The phone's own matches come at once, and the server's when it answers. */
    function find(search) {
        current = search;
        show();
        clearTimeout(pause);
        pause = setTimeout(async () => {
            await askServer(search);
            slopes = await store.all("slopes");
            show();
        }, TYPING_PAUSE_MS);
    }

    async function nearMe() {
        fill(results, quiet(gettext("Finding the position…")));
        const here = await position();
        if (here) find(byNearness(here));
        else
            fill(
                results,
                banner(gettext("The phone gave no position. Allow location for this site, or search by code."), "bad"),
            );
    }

    async function scan([file]) {
        const code = await codeOnMarker(file);
        if (code) location.hash = address("slope", code);
        else fill(results, banner(gettext("No marker was found in that photo. Try again from closer."), "bad"));
    }

    const input = el("input", {
        type: "search",
        maxlength: 100,
        placeholder: "G72 K12+300",
        oninput: () => find(byText(input.value)),
    });
    const canScan = "BarcodeDetector" in window;
    return [
        el("h1", {}, gettext("Find a slope")),
        labelled(gettext("Code, name, or route and chainage"), input),
        el(
            "div",
            { class: "row" },
            button(gettext("Near me"), nearMe),
            canScan && fileButton(gettext("Scan a marker"), { capture: "environment" }, scan),
        ),
        !canScan && quiet(gettext("To open a slope from its marker, point the phone's camera app at the QR code.")),
        results,
    ];
}
