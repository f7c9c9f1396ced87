// When the app talks to the server: on opening, on sending, on regaining signal, and again after a failure.
import { sendAll } from "./outbox.js";
import { refreshPatrols } from "./patrols.js";
import { refreshSent } from "./sent.js";
import { connect } from "./server.js";
import { refreshVisitsAndSlopes } from "./slopes.js";

const FIRST_RETRY_SECONDS = 1;
const SLOWEST_RETRY_SECONDS = 60;
const IDLE_SECONDS = 300;

let retrySeconds = FIRST_RETRY_SECONDS;
let timer;

/** Wraps `work` so that calls never overlap. A call while it runs makes it run once more. */
function oneAtATime(work) {
    let running = false;
    let again = false;
    return async () => {
        again = true;
        if (running) return;
        running = true;
        try {
            while (again) {
                again = false;
                await work();
            }
        } finally {
            running = false;
        }
    };
}

// Apart from sending, so that a long download never holds up an urgent report.
const refresh = oneAtATime(async () => {
    await refreshPatrols();
    await refreshSent();
    await refreshVisitsAndSlopes();
});

const exchange = oneAtATime(async () => {
    clearTimeout(timer);
    let done = false;
    try {
        if (await connect()) {
            done = await sendAll();
            refresh();
        }
    } finally {
        timer = setTimeout(exchange, (done ? IDLE_SECONDS : retrySeconds) * 1000);
        retrySeconds = Math.min(retrySeconds * 2, SLOWEST_RETRY_SECONDS);
    }
});

export function sync() {
    retrySeconds = FIRST_RETRY_SECONDS;
    return exchange();
}
