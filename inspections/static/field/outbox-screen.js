import { address, ask, badge, banner, button, el, format, link, quiet } from "./dom.js";
import { discard, hasArrived, kindOf, listItems, reopen, subjectOf, takeBack } from "./items.js";
import { thumbnail } from "./photo-picker.js";
import { photoAddress, removePhoto } from "./photos.js";
import * as store from "./store.js";
import { sync } from "./sync.js";

const STATES = {
    draft: [gettext("Draft"), ""],
    queued: [gettext("Not sent yet"), "grade-2"],
    received: [gettext("Photos to send"), "grade-2"],
    rejected: [gettext("Rejected"), "grade-3"],
    sent: [gettext("Received"), "grade-0"],
};

export async function outboxScreen() {
    const items = (await listItems()).reverse();
    const unsent = items.filter((item) => item.state !== "sent");
    const sent = items.filter((item) => item.state === "sent");
    return [
        el("h1", {}, gettext("Outbox")),
        unsent.length ? await Promise.all(unsent.map(card)) : el("p", {}, gettext("Nothing is waiting to be sent.")),
        !unsent.length && quiet(gettext("Drafts, and anything that you send without signal, wait here.")),
        unsent.some((item) => ["queued", "received"].includes(item.state)) &&
            button(gettext("Send now"), sync, "primary"),
        link(gettext("Next visit"), address("visits")),
        sent.length > 0 && [el("h2", {}, gettext("Confirmed by the server")), await Promise.all(sent.map(card))],
    ];
}

async function card(item) {
    const counts = {
        received: item.photos.filter((photo) => photo.state === "received").length,
        taken: item.photos.length,
    };
    const refused = item.photos.filter((photo) => photo.state === "rejected");
    const delays = new Set(
        item.photos.filter((photo) => photo.state === "queued").flatMap((photo) => photo.problems ?? []),
    );
    return el(
        "section",
        { class: "card", "data-state": item.state },
        el("h3", {}, el("span", {}, subjectOf(item)), badge(...STATES[item.state])),
        quiet(kindOf(item), item.body?.date ?? item.date),
        counts.taken > 0 && el("p", {}, format(gettext("%(received)s of %(taken)s photos received"), counts)),
        [...(item.problems ?? []), ...delays].map((problem) => banner(problem, "bad")),
        item.awaitsSlope && quiet(gettext("It is sent once the server has its new slope.")),
        item.conflict && quiet(gettext("Sending it again after a correction stores it as a second record.")),
        item.state === "draft" && link(gettext("Continue"), address("draft", item.id)),
        item.state === "queued" && !item.tried && button(gettext("Change"), () => change(item)),
        hasArrived(item) && link(gettext("Open"), address("record", item.id)),
        item.state === "rejected" && rejectedActions(item),
        await Promise.all(refused.map(rejectedPhoto)),
    );
}

async function change(item) {
    await takeBack(item);
    location.hash = address("draft", item.id);
}

async function confirmDiscard(remove) {
    const warning = gettext("The server does not have it. It will be lost.");
    if (await ask(gettext("Discard it?"), [warning], gettext("Discard"))) await remove().then(sync);
}

function rejectedActions(item) {
    const correct = async () => (location.hash = address("draft", await reopen(item)));
    return el(
        "div",
        { class: "row" },
        button(gettext("Correct"), correct, "primary"),
        button(gettext("Discard"), () => confirmDiscard(() => discard(item))),
    );
}

async function rejectedPhoto(photo) {
    const retry = () => store.update("photos", photo.id, ["rejected"], { state: "queued", problems: [] }).then(sync);
    const save = async () => el("a", { href: await photoAddress(photo), download: `${photo.id}.jpg` }).click();
    return [
        el(
            "div",
            { class: "strip" },
            await thumbnail(photo),
            photo.problems.map((problem) => banner(problem, "bad")),
        ),
        el(
            "div",
            { class: "row" },
            button(gettext("Try again"), retry),
            button(gettext("Save a copy"), save),
            button(gettext("Discard"), () => confirmDiscard(() => removePhoto(photo))),
        ),
    ];
}
