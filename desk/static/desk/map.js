// The map asks the server what to draw each time it moves. The view is kept in the address, as #zoom/latitude/longitude.

const frame = document.getElementById("map");
if (frame) showMap(JSON.parse(document.getElementById("map-setup").textContent));

function showMap(setup) {
    const map = L.map(frame, { minZoom: 2, maxZoom: 19, zoomSnap: 0.25, zoomControl: false, attributionControl: false });
    L.control.zoom({ zoomInTitle: word("zoom-in"), zoomOutTitle: word("zoom-out") }).addTo(map);
    L.control.scale({ imperial: false }).addTo(map);
    if (setup.tiles) {
        // Tile servers refuse requests that do not say which site they come from.
        L.tileLayer(setup.tiles, { maxZoom: 19, referrerPolicy: "origin" }).addTo(map);
        L.control.attribution({ prefix: false }).addAttribution(element("span", "", setup.credit).outerHTML).addTo(map);
    }
    const marks = L.layerGroup().addTo(map);
    const notice = document.getElementById("map-notice");
    let latest = 0;

    async function redraw() {
        const request = ++latest;
        const centre = map.getCenter();
        history.replaceState(null, "", `#${map.getZoom()}/${centre.lat.toFixed(5)}/${centre.lng.toFixed(5)}`);
        const drawn = await fetch(`${setup.marks}&${viewOf(map)}`)
            .then((response) => (response.ok ? response.json() : Promise.reject()))
            .catch(() => ({ notice: word("failed") }));
        if (request !== latest) return;
        marks.clearLayers();
        for (const slope of drawn.slopes ?? []) drawSlope(slope, marks, setup.slope.replace("ID", slope.id), map);
        for (const square of drawn.squares ?? []) drawSquare(square, marks, map);
        for (const failure of drawn.failures ?? []) drawFailure(failure, marks, setup.failure.replace("ID", failure.id));
        document.getElementById("map-colours")?.replaceChildren(...(drawn.legend ?? []).map(legendKey));
        notice.textContent = [drawn.notice, drawn.failures_notice].filter(Boolean).join(" ");
        notice.hidden = !notice.textContent;
    }

    map.on("moveend", redraw);
    const [zoom, ...centre] = location.hash.slice(1).split("/").map(Number);
    if (centre.length === 2 && [zoom, ...centre].every(Number.isFinite)) map.setView(centre, zoom);
    else map.fitBounds(setup.extent, { padding: [24, 24], maxZoom: 15 });
}

function viewOf(map) {
    const box = map.getBounds();
    const within = (value, limit) => Math.max(-limit, Math.min(limit, value));
    return new URLSearchParams({
        west: within(box.getWest(), 180),
        south: within(box.getSouth(), 90),
        east: within(box.getEast(), 180),
        north: within(box.getNorth(), 90),
        zoom: Math.floor(map.getZoom()),
    });
}

function drawSlope(slope, marks, url, map) {
    const unknown = slope.tier === null || (slope.stale && slope.tier === 3);
    const fill = slope.fill ?? `fill-${unknown ? 0 : slope.level}`;
    const lines = slope.tier === null ? [word("unscored")] : [word(`tier-${slope.tier}`), `${word("risk")} ${slope.risk}`];
    if (slope.stale && slope.tier !== null) lines.push(word("stale"));
    if (slope.value) lines.push(slope.value);

    const link = element("a", "pin");
    link.href = url;
    link.setAttribute("aria-label", [slope.code, ...lines].join(", "));
    link.append(element("i", `mark ${unknown ? "unknown" : `tier-${slope.tier}`} ${fill}`));
    if (map.getZoom() >= 13) link.append(element("span", "", slope.code));
    const icon = L.divIcon({ html: link, className: "", iconSize: [20, 20] });
    const worse = 1000 * (3 - (slope.tier ?? 2)) + 30 * slope.risk;
    L.marker([...slope.at].reverse(), { icon, zIndexOffset: worse, keyboard: false })
        .bindTooltip(tooltip(slope.code, lines), { direction: "top", offset: [0, -8] })
        .addTo(marks);
    if (slope.outline) {
        const options = { style: { className: `outline ${fill}` }, pointToLayer: (_, at) => L.circleMarker(at, { radius: 3 }) };
        L.geoJSON(slope.outline, options).on("click", () => location.assign(url)).addTo(marks);
    }
}

function drawFailure(failure, marks, url) {
    const lines = [failure.date, ...(failure.urgent ? [word("tier-0")] : [])];
    const link = element("a", `fall${failure.urgent ? " urgent" : ""}`, "✕");
    link.href = url;
    link.setAttribute("aria-label", [word("fall"), ...lines].join(", "));
    const icon = L.divIcon({ html: link, className: "", iconSize: [16, 16] });
    L.marker([...failure.at].reverse(), { icon, zIndexOffset: failure.urgent ? 4000 : -1000, keyboard: false })
        .bindTooltip(tooltip(word("fall"), lines), { direction: "top", offset: [0, -8] })
        .addTo(marks);
}

function drawSquare(square, marks, map) {
    const lines = [`${word("tier-1")} ${square.measures}`, `${word("tier-2")} ${square.assessment}`];
    if (square.risk) lines.push(`${word("highest")} ${square.risk}`);
    if (square.unscored) lines.push(`${word("unscored")} ${square.unscored}`);

    const compact = new Intl.NumberFormat(document.documentElement.lang, { notation: "compact" });
    const badge = element("div", `square level-${square.level}${square.unscored ? " with-unscored" : ""}`);
    badge.append(element("b", "", compact.format(square.slopes)));
    if (square.measures) badge.append(element("small", "", `▲${compact.format(square.measures)}`));
    const at = [...square.at].reverse();
    L.marker(at, { icon: L.divIcon({ html: badge, className: "", iconSize: [38, 30] }), zIndexOffset: 30 * square.risk })
        .bindTooltip(tooltip(`${word("slopes")} ${square.slopes}`, lines), { direction: "top", offset: [0, -14] })
        .on("click", () => map.setView(at, map.getZoom() + 2))
        .addTo(marks);
}

function legendKey({ fill, label }) {
    const key = element("span", "key");
    key.append(element("i", fill), label);
    return key;
}

function tooltip(title, lines) {
    const box = element("div");
    box.append(element("b", "", title), ...lines.map((line) => element("div", "", line)));
    return box;
}

function element(tag, className = "", textContent = "") {
    return Object.assign(document.createElement(tag), { className, textContent });
}

function word(name) {
    return frame.getAttribute(`data-${name}`);
}
