// Draws each instrument's readings against rain. The server sends the lowest and highest value of each stretch of time.

const DAY = 86400;
const RAIN = "#5b9bd5";
const LEVELS = [["warning", "#d97706", [3, 4]], ["alarm", "#dc2626", [9, 4]]];

function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

function line(label, data, borderColor, more = {}) {
    return { type: "line", label, data, borderColor, backgroundColor: borderColor, borderWidth: 1.5, pointRadius: 0, ...more };
}

function axis(text, more) {
    const quiet = colour("--quiet");
    return { title: { display: true, text, color: quiet }, ticks: { color: quiet }, grid: { color: colour("--line") }, ...more };
}

function datasets(chart, words) {
    const sets = [];
    if (chart.values.length) {
        const points = chart.values.flatMap(([x, low, high]) => (low === high ? [{ x, y: low }] : [{ x, y: low }, { x, y: high }]));
        // The line breaks where readings stopped, and with few readings each is marked.
        const gaps = chart.values.slice(1).map(([x], index) => x - chart.values[index][0]).sort((a, b) => a - b);
        const spanGaps = 8 * (gaps[gaps.length >> 1] ?? DAY);
        sets.push(line(words.title, points, colour("--ink"), { spanGaps, pointRadius: points.length < 120 ? 2 : 0.6 }));
        const lowest = Math.min(...points.map((point) => point.y)), highest = Math.max(...points.map((point) => point.y));
        const side = words.kind !== "water_level" && -lowest > highest ? -1 : 1;
        for (const [name, shade, borderDash] of LEVELS) {
            if (chart[name] === null) continue;
            const ends = [chart.start, chart.end].map((x) => ({ x, y: side * chart[name] }));
            sets.push(line(words[name], ends, shade, { borderDash, pointHitRadius: 0 }));
        }
    }
    if (chart.rain_title) {
        const data = chart.rain.map(([x, y]) => ({ x, y }));
        sets.push({ type: "bar", label: `${words.rain} · ${words.gauge}`, data, yAxisID: "rain", backgroundColor: RAIN, barThickness: 3, order: 1 });
    }
    return sets;
}

function options(chart, words) {
    const format = (parts) => new Intl.DateTimeFormat(document.documentElement.lang, { timeZone: chart.zone, hourCycle: "h23", ...parts });
    const days = (chart.end - chart.start) / DAY;
    const clock = { hour: "2-digit", minute: "2-digit" };
    const short = format(days > 300 ? { year: "numeric", month: "short" } : { month: "short", day: "numeric", ...(days < 10 && clock) });
    const full = format({ year: "numeric", month: "short", day: "numeric", ...clock });
    const quiet = colour("--quiet"), hasValues = chart.values.length > 0;
    return {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", intersect: false },
        scales: {
            x: {
                type: "linear", min: chart.start, max: chart.end, offset: false, grid: { display: false },
                ticks: { color: quiet, count: 6, maxRotation: 0, callback: (x) => short.format(x * 1000) },
            },
            y: axis(words.title, { display: hasValues }),
            rain: axis(`${words.rain} (${chart.rain_title})`, {
                display: Boolean(chart.rain_title), beginAtZero: true, position: hasValues ? "right" : "left",
                ...(hasValues && { grid: { display: false } }),
            }),
        },
        plugins: {
            legend: { position: "bottom", labels: { boxHeight: 2, color: quiet } },
            tooltip: { callbacks: { title: ([item]) => full.format(item.parsed.x * 1000) } },
        },
    };
}

// A replay shows the levels and datum that were tried, and shades each spell that they would have raised.
function replayed(chart, tried) {
    const values = chart.values.map(([x, low, high]) => [x, low + tried.shift, high + tried.shift]);
    Object.assign(chart, { values, warning: tried.warning, alarm: tried.alarm });
    return {
        id: "spells",
        beforeDatasetsDraw({ ctx, chartArea, scales }) {
            for (const [start, end, isAlarm] of tried.bands.filter(([, end]) => end >= chart.start)) {
                const [left, right] = [Math.max(start, chart.start), end].map((x) => scales.x.getPixelForValue(x));
                ctx.fillStyle = isAlarm ? "#dc26264d" : "#f59e0b44";
                ctx.fillRect(left - 1, chartArea.top, right - left + 2, chartArea.height);
            }
        },
    };
}

async function draw(frame, pressed) {
    for (const button of frame.querySelectorAll("button")) button.ariaPressed = button === pressed;
    const canvas = frame.querySelector("canvas"), failure = frame.querySelector("[role=alert]"), words = frame.dataset;
    try {
        const response = await fetch(`${words.url}?${new URLSearchParams({ days: pressed.value, gauge: words.gauge })}`);
        const chart = await response.json();
        if (pressed.ariaPressed !== "true") return; // another span was chosen meanwhile
        Chart.getChart(canvas)?.destroy();
        const tried = frame.querySelector("script");
        const plugins = tried ? [replayed(chart, JSON.parse(tried.textContent))] : [];
        new Chart(canvas, { data: { datasets: datasets(chart, words) }, options: options(chart, words), plugins });
        failure.hidden = true;
    } catch (error) {
        failure.hidden = false;
        throw error;
    }
}

for (const frame of document.querySelectorAll(".readings-chart")) {
    for (const button of frame.querySelectorAll("button")) button.addEventListener("click", () => draw(frame, button));
    draw(frame, frame.querySelector("[aria-pressed=true]"));
}

// An inclinometer's surveys, with depth running down the page. The latest is the darkest.
function drawProfile(frame) {
    const profile = JSON.parse(frame.querySelector("script").textContent), words = frame.dataset;
    const sets = profile.surveys.map(({ label, points }, index, all) => {
        const isLatest = index === all.length - 1;
        const shade = isLatest ? colour("--ink") : `hsl(210 60% ${80 - (35 * index) / all.length}%)`;
        return line(label, points.map(([y, x]) => ({ x, y })), shade, { pointRadius: isLatest ? 2 : 1, order: -index });
    });
    const points = sets.flatMap((set) => set.data), moves = points.map((point) => point.x);
    const side = -Math.min(...moves) > Math.max(...moves) ? -1 : 1, deepest = Math.max(...points.map((point) => point.y));
    for (const [name, shade, borderDash] of LEVELS) {
        if (profile[name] === null) continue;
        sets.push(line(words[name], [0, deepest].map((y) => ({ x: side * profile[name], y })), shade, { borderDash, pointHitRadius: 0, order: 1 }));
    }
    new Chart(frame.querySelector("canvas"), {
        data: { datasets: sets },
        options: {
            animation: false,
            maintainAspectRatio: false,
            indexAxis: "y",
            interaction: { mode: "nearest", intersect: false },
            scales: {
                x: axis(words.title, { type: "linear", position: "top", beginAtZero: true }),
                y: axis(words.depth, { type: "linear", reverse: true, min: 0 }),
            },
            plugins: { legend: { position: "bottom", labels: { boxHeight: 2, color: colour("--quiet") } } },
        },
    });
}

document.querySelectorAll(".profile").forEach(drawProfile);
