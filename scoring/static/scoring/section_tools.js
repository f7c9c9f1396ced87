// The section editor's bench table, library and back analysis. They change the section through its JSON text.
// Their inputs have a data-name and no name, so that they are no part of what is saved.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
    const editor = document.querySelector("[data-editor]");
    const text = editor.querySelector("textarea");
    const library = JSON.parse(document.getElementById("library").textContent);
    const SATURATED = ["saturated_unit_weight", "saturated_cohesion", "saturated_friction_angle"];
    const COPIED = ["unit_weight", "cohesion", "friction_angle", "hoek_brown", ...SATURATED];
    const SCATTER = ["unit_weight_sd", "cohesion_sd", "friction_angle_sd"];

    function change(edit) {
        const section = JSON.parse(text.value || "{}");
        edit(section);
        editor.dispatchEvent(new CustomEvent("replace", { detail: section }));
    }

    function onRun(tool, then = () => {}) {
        const result = tool.querySelector("[data-result]");
        async function run() {
            const body = new URLSearchParams(new FormData(text.form));
            for (const input of tool.querySelectorAll("[data-name]")) {
                if (input.type !== "checkbox" || input.checked) body.append(input.dataset.name, input.value);
            }
            if (await showFragment(result, tool.dataset.tool, { method: "POST", body })) then(result);
        }
        tool.querySelector("[data-run]").addEventListener("click", run);
        // Enter must not save the section.
        tool.addEventListener("keydown", (event) => {
            if (event.key !== "Enter" || !event.target.matches("input")) return;
            event.preventDefault();
            run();
        });
    }

    // A line that reached an end of the old ground is carried on, level, to the new end.
    function carryOn(line, old, ground) {
        if (!line?.length || !old?.length) return;
        const [[left], [right]] = [ground[0], ground.at(-1)];
        if (line[0][0] <= old[0][0] && line[0][0] > left) line.unshift([left, line[0][1]]);
        if (line.at(-1)[0] >= old.at(-1)[0] && line.at(-1)[0] < right) line.push([right, line.at(-1)[1]]);
    }

    const benchTable = document.getElementById("bench-table");
    const benches = benchTable.querySelector("[data-benches]");
    let builtRock;
    onRun(benchTable, (result) => {
        const answer = result.querySelector("script");
        if (!answer) return;
        const { ground, rock, wall } = JSON.parse(answer.textContent);
        change((section) => {
            const layers = (section.layers ??= [{}]);
            // Building again moves the rock that was built before. No layer that somebody drew is touched.
            const earlier = layers.find((layer) => layer.top && JSON.stringify(layer.top) === builtRock);
            const lines = [section.water_table, section.storm_water_table, ...layers.map((layer) => layer.top)];
            for (const line of lines) carryOn(line, section.ground, ground);
            section.ground = ground;
            if (rock && earlier) earlier.top = rock;
            else if (rock) layers.push({ top: rock });
            if (rock) builtRock = JSON.stringify(rock);
            if (wall) (section.walls ??= [])[0] = { ...section.walls[0], outline: wall };
        });
    });
    benchTable.addEventListener("click", ({ target }) => {
        if (target.matches("[data-add-bench]")) {
            // Benches are mostly alike, so a new row starts as the last.
            benches.appendChild(benches.lastElementChild.cloneNode(true)).querySelector("input").select();
        } else if (target.matches("[data-remove-bench]")) {
            if (benches.children.length > 1) target.parentElement.remove();
            else benches.querySelectorAll("input").forEach((input) => (input.value = ""));
        }
    });

    const backAnalysis = document.getElementById("back-analysis");
    onRun(backAnalysis);
    backAnalysis.addEventListener("click", ({ target }) => {
        if (!target.matches("[data-take]")) return;
        const { cohesion, angle, source } = target.dataset;
        change((section) => {
            const layer = section.layers[target.closest("[data-layer]").dataset.layer - 1];
            delete layer.material;
            Object.assign(layer, { cohesion: Number(cohesion), friction_angle: Number(angle), source });
        });
    });

    const layersList = editor.querySelector("[data-list=layers]");
    const inputOf = (row, key) => row.querySelector(`[data-key="${key}"]`);
    const valueIn = (material, key) => key.split(".").reduce((part, name) => part?.[name], material);
    const copiedInputs = (row, keys) =>
        [...row.querySelectorAll("[data-key]")].filter((input) => keys.includes(input.dataset.key.split(".")[0]));

    function pick(row, material) {
        for (const input of copiedInputs(row, [...COPIED, ...SCATTER, "source"])) {
            input.value = valueIn(material, input.dataset.key) ?? "";
        }
    }

    function markDifferences() {
        for (const row of layersList.querySelectorAll(".record")) {
            const material = library[inputOf(row, "material").value];
            const differs = (input) => Number(input.value) !== (valueIn(material, input.dataset.key) ?? 0);
            row.querySelector("[data-differs]").hidden = !material || !copiedInputs(row, COPIED).some(differs);
        }
    }

    const choices = layersList.querySelector(":scope > template").content.querySelector("[data-key=material]");
    for (const select of [choices, ...layersList.querySelectorAll("[data-key=material]")]) {
        const listed = [...select.options].map((option) => option.value);
        for (const name of Object.keys(library)) if (!listed.includes(name)) select.add(new Option(name));
    }
    // This runs before the editor reads its tables, whose listener is further up the page.
    layersList.addEventListener("input", ({ target }) => {
        const row = target.closest(".record");
        if (target.dataset.key === "material" && library[target.value]) pick(row, library[target.value]);
        else if (copiedInputs(row, COPIED).includes(target) && inputOf(row, "material").value) {
            // A value typed over the library's is no longer that source's.
            inputOf(row, "material").value = inputOf(row, "source").value = "";
        }
    });
    layersList.addEventListener("click", ({ target }) => {
        if (!target.matches("[data-update]")) return;
        inputOf(target.closest(".record"), "material").dispatchEvent(new Event("input", { bubbles: true }));
    });
    editor.addEventListener("drawn", markDifferences);
});
