// An urgent report or a failure. Nothing in it is required, so that it can be sent in a few taps.
import { banner, button, el, labelled } from "./dom.js";
import { dateField, draftForm, photoRow, positionLine, textField } from "./form-parts.js";
import { saveDraft } from "./items.js";
import { photoPicker } from "./photo-picker.js";

const PHRASES = {
    urgent_report: [
        gettext("Fresh cracks"),
        gettext("Wall moving"),
        gettext("Water coming out"),
        gettext("Falling rock"),
    ],
    failure: [gettext("Slip"), gettext("Rockfall"), gettext("Wall collapsed"), gettext("Route blocked")],
};

export function reportForm(draft) {
    const photos = photoPicker(draft);
    const description = textField(draft, "description", gettext("What do you see?"));

    function say(phrase) {
        const area = description.control;
        area.value = [area.value.trim(), phrase].filter(Boolean).join("\n");
        saveDraft(draft, { description: area.value });
    }

    const volume = el("input", { type: "number", name: "volume", min: 0, step: "any", value: draft.volume });
    volume.addEventListener("input", () => saveDraft(draft, { volume: volume.value }));

    async function content() {
        await photos.count();
        // However small, a fall that blocks the route is not minor.
        const blocked = draft.kind === "failure" && draft.description?.includes(gettext("Route blocked"));
        const size = draft.volume ? Number(draft.volume) : undefined;
        return { description: draft.description, volume: size, reached_road: blocked || undefined };
    }

    return draftForm(
        draft,
        gettext("Send the report"),
        content,
        banner(
            gettext(
                "If anybody is in danger, call the emergency services first. Managers hear of this report only once it has been sent.",
            ),
        ),
        el(
            "section",
            { class: "card" },
            el(
                "div",
                { class: "row pairs" },
                PHRASES[draft.kind].map((phrase) => button(phrase, () => say(phrase))),
            ),
            description,
            photoRow(photos),
            draft.kind === "failure" && labelled(gettext("Volume, roughly (m³)"), volume),
            dateField(draft),
            positionLine(draft),
        ),
    );
}
