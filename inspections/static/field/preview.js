// The checklist editor's preview: the app's own form, on a draft that is never stored.
import { checklistCards } from "./checklist-cards.js";
import { itemsOn, startingEntries } from "./checklist.js";
import { config } from "./config.js";
import { banner, fill } from "./dom.js";

const draft = { slope: config.slope, entries: startingEntries(config.slope) };
const items = itemsOn(draft);
fill(
    document.getElementById("screen"),
    items.length
        ? checklistCards(items, draft, (change) => Object.assign(draft, change))
        : banner(gettext("No item applies to such a slope.")),
);

const linked = document.getElementById(location.hash.slice(1))?.closest(".indicator");
if (linked) {
    linked.closest("details").open = true;
    linked.scrollIntoView();
}
