// What the phone keeps. Each user has a database of their own.
import { config } from "./config.js";

// items: drafts and the outbox. photos: what is known of each. files: their bytes. kept: visits and the like.
const KEYS = { items: "id", photos: "id", files: "id", slopes: "code", kept: "name" };

export const changes = new EventTarget();
export const announce = () => changes.dispatchEvent(new Event("change"));

const result = (request) =>
    new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });

let opened;

function database() {
    if (!opened) {
        const request = indexedDB.open(`slopeasset-field-${config.user}`, 1);
        request.onupgradeneeded = () => {
            for (const [name, keyPath] of Object.entries(KEYS)) request.result.createObjectStore(name, { keyPath });
        };
        opened = result(request).then((connection) => {
            // A phone may close it while the app is in the background.
            connection.onclose = () => (opened = null);
            return connection;
        });
    }
    return opened;
}

export const get = async (name, key) => result((await database()).transaction(name).objectStore(name).get(key));
export const all = async (name) => result((await database()).transaction(name).objectStore(name).getAll());

/** Calls `work` with the named stores. Resolves once all that it wrote is on disk. */
export async function write(names, work) {
    const transaction = (await database()).transaction(names, "readwrite", { durability: "strict" });
    work(...names.map((name) => transaction.objectStore(name)));
    await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
    });
    announce();
}

export const put = (name, record) => write([name], (store) => store.put(record));

/**
 * Changes a record only while it is in one of `states`, since another tab may have moved it on.
 * `change` holds the new values, or is a function from the record to them. Resolves to the changed record, or to undefined.
 */
export async function update(name, key, states, change) {
    let changed;
    await write([name], (store) => {
        store.get(key).onsuccess = ({ target: { result: record } }) => {
            if (!states.includes(record?.state)) return;
            changed = { ...record, ...(typeof change === "function" ? change(record) : change) };
            store.put(changed);
        };
    });
    return changed;
}

export const keep = (name, value) => put("kept", { name, value });
export const kept = async (name) => (await get("kept", name))?.value;
