// Handles on the editor's drawing, which move its points by mouse, touch or arrow keys.
// A handle only types into its point's two inputs.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
    const editor = document.querySelector("[data-editor]");
    const drawing = editor.querySelector("[data-answer]");
    const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
    const STEP = 0.1; // metres; ten times as far with Shift
    let lastFigure, focused;

    const placeOf = (point) => point.inputs.map((input) => parseFloat(input.value.normalize("NFKC")));
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

    // Each line as a list of points, which know their neighbours.
    function points() {
        const lines = [...editor.querySelectorAll(".points")].map((list) =>
            [...list.querySelectorAll("[data-pair]:not(.blank)")].map((row) => ({
                inputs: [...row.querySelectorAll("input")], kind: list.dataset.list,
            })));
        for (const bar of editor.querySelectorAll("[data-list=anchors] .record:not(.blank)")) {
            lines.push(["head", "tip"].map((end) => ({ inputs: [...bar.querySelectorAll(`[data-key^="${end}."]`)], kind: end })));
        }
        return lines.flatMap((line) => line.map((point, index) => ({
            ...point, number: index + 1, before: line[index - 1], after: line[index + 1],
            runsRight: !["outline", "head", "tip"].includes(point.kind),
        })));
    }

    function addHandle(figure, frame, point) {
        const [x, y] = placeOf(point);
        const edge = clamp(x, frame.left, frame.right);
        // The far end of a water table or a layer is off the drawing. Its handle stands where the line leaves it.
        const pivot = edge === x ? null : x < edge ? point.after : point.before;
        const [pivotX, pivotY] = pivot ? placeOf(pivot) : [];
        const leverage = pivot ? (x - pivotX) / (edge - pivotX) : 1;
        if (edge !== x && (!pivot || !point.runsRight || point.kind === "ground" || !(leverage > 1 && leverage < 1e3))) return;
        let at = [edge, pivot ? pivotY + (y - pivotY) / leverage : y];
        if (!(at[1] >= frame.bottom - 0.01 && at[1] <= frame.top + 30 / frame.scale)) return;

        const handle = figure.appendChild(document.createElement("button"));
        const name = editor.querySelector("[data-point-names]").dataset[point.kind];
        Object.assign(handle, { type: "button", className: `handle ${point.kind}` });
        handle.dataset.path = point.inputs[0].dataset.path;
        function show() {
            handle.style.left = `${(100 * (frame.x + (at[0] - frame.left) * frame.scale)) / frame.width}%`;
            handle.style.top = `${(100 * (frame.y + (frame.top - at[1]) * frame.scale)) / frame.height}%`;
            const label = `${name}${point.runsRight || point.kind === "outline" ? ` ${point.number}` : ""}`;
            handle.title = handle.ariaLabel = `${label}: ${placeOf(point).join(", ")}`;
        }
        function moveTo([newX, newY]) {
            const limit = (neighbour, none) => (point.runsRight && neighbour ? placeOf(neighbour)[0] : none);
            const rounded = (value) => Number(value.toFixed(2));
            at = [pivot ? edge : clamp(rounded(newX), limit(point.before, -Infinity), limit(point.after, Infinity)), rounded(newY)];
            point.inputs[0].value = pivot ? x : at[0];
            point.inputs[1].value = pivot ? rounded(pivotY + (at[1] - pivotY) * leverage) : at[1];
            show();
        }
        const commit = () => point.inputs[0].dispatchEvent(new Event("input", { bubbles: true }));

        handle.addEventListener("pointerdown", (down) => {
            editor.dispatchEvent(new Event("hold"));
            handle.setPointerCapture(down.pointerId);
            const [from, metres] = [at, frame.width / figure.clientWidth / frame.scale];
            handle.onpointermove = (move) => {
                const [right, up] = [move.clientX - down.clientX, down.clientY - move.clientY];
                // A tap that trembles moves nothing.
                if (at !== from || Math.hypot(right, up) > 3) moveTo([from[0] + right * metres, from[1] + up * metres]);
            };
        });
        handle.addEventListener("lostpointercapture", () => {
            handle.onpointermove = null;
            commit();
        });
        handle.addEventListener("keydown", (event) => {
            if (!ARROWS[event.key]) return;
            event.preventDefault();
            if (!event.repeat) editor.dispatchEvent(new Event("hold"));
            moveTo(at.map((value, axis) => value + ARROWS[event.key][axis] * STEP * (event.shiftKey ? 10 : 1)));
            commit();
        });
        show();
        if (handle.dataset.path === focused) handle.focus({ preventScroll: true });
    }

    // The focus goes back to the same point on each new drawing, until the user takes it elsewhere.
    document.addEventListener("focusin", ({ target }) => (focused = target.matches(".handle") && target.dataset.path));

    editor.addEventListener("drawn", () => {
        let figure = drawing.querySelector("figure[data-frame]");
        if (!figure && lastFigure) {
            // The section is refused. Its last drawing stays, faded, so that a point can be moved back.
            figure = drawing.appendChild(lastFigure);
            figure.classList.add("outdated");
            figure.querySelectorAll(".handle").forEach((handle) => handle.remove());
        }
        if (!(lastFigure = figure)) return;
        const { width, height } = figure.querySelector("svg").viewBox.baseVal;
        const frame = { ...JSON.parse(figure.dataset.frame), width, height };
        for (const point of points()) addHandle(figure, frame, point);
    });
});
