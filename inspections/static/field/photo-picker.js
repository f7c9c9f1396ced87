// The photo buttons and thumbnails of one draft.
import { config } from "./config.js";
import { ask, banner, button, el, fill, format } from "./dom.js";
import { drawFault } from "./frame.js";
import { photosOf, saveDraft } from "./items.js";
import { addPhoto, photoAddress, removePhoto } from "./photos.js";

export function fileButton(label, attributes, take) {
    const input = el("input", { type: "file", accept: "image/*", ...attributes });
    input.addEventListener("change", () => {
        take([...input.files]);
        input.value = "";
    });
    return el("label", { class: "button" }, label, input);
}

export async function thumbnail(photo) {
    const src = await photoAddress(photo);
    return el("img", { src, alt: gettext("Photo"), onload: () => URL.revokeObjectURL(src) });
}

/** An indicator of "" is the slope as a whole. */
export function photoPicker(draft) {
    const strips = {};
    let working = Promise.resolve();

    // A photo of an item that is no longer on the form is shown with the general ones.
    const stripOf = (photo) => (photo.indicator in strips ? photo.indicator : "");

    async function draw(indicator, problems = []) {
        const photos = (await photosOf(draft)).filter((photo) => stripOf(photo) === indicator);
        const figure = async (photo) =>
            el(
                "figure",
                {},
                await thumbnail(photo),
                button(gettext("Remove"), () => remove(photo)),
            );
        fill(
            strips[indicator],
            await Promise.all(photos.map(figure)),
            problems.map((text) => banner(text, "bad")),
        );
    }

    async function remove(photo) {
        if (!(await ask(gettext("Remove this photo?"), [], gettext("Remove")))) return;
        await removePhoto(photo);
        await draw(stripOf(photo));
    }

    async function add(indicator, files) {
        const problems = [];
        await saveDraft(draft, {});
        for (const file of files) {
            const words = { name: file.name, limit: config.maxPhotos };
            if ((await photosOf(draft)).length >= config.maxPhotos) {
                problems.push(format(gettext("%(name)s was not added: the limit is %(limit)s photos."), words));
            } else if (!(await addPhoto(draft, indicator, file))) {
                problems.push(
                    format(gettext("%(name)s was not added: this browser cannot read it as a photo."), words),
                );
            }
        }
        await draw(indicator, problems);
    }

    // One at a time: a full-size photo takes much of a phone's memory.
    const take = (indicator) => (files) => (working = working.then(() => add(indicator, files)).catch(drawFault));

    return {
        camera: (indicator) => fileButton(gettext("Photo"), { capture: "environment" }, take(indicator)),
        gallery: (indicator) => fileButton(gettext("From the gallery"), { multiple: true }, take(indicator)),
        strip(indicator) {
            strips[indicator] = el("div", { class: "strip" });
            draw(indicator);
            return strips[indicator];
        },
        /** Waits for photos that are still being made smaller. */
        async count() {
            await working;
            return (await photosOf(draft)).length;
        },
    };
}
