// Keeps unsaved work in IndexedDB. Each entry of a tab's history has its own, so that two tabs never share any.

/** Work that has not been touched for this long is deleted, in milliseconds. */
const KEPT_FOR = 30 * 24 * 3600e3;

/** @typedef {{ name: string, bytes: Uint8Array, hasEdits: boolean, isUnsaved: boolean }} Work */

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("muslin");
    request.onupgradeneeded = () => request.result.createObjectStore("work").createIndex("time", "time");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Makes a request, and waits until its transaction is stored.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} ask
 * @returns {Promise<T>}
 */
async function transact(ask) {
  database ??= open();
  const transaction = (await database).transaction("work", "readwrite");
  const request = ask(transaction.objectStore("work"));
  // Without this, a reload straight afterwards could abort it.
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @returns {string} The key of this entry of the history. A reload keeps it, and a link that is followed has none yet. */
function key() {
  if (!history.state?.work) history.replaceState({ work: crypto.randomUUID() }, "");
  return history.state.work;
}

/** @returns {Promise<Work | undefined>} */
export async function loadWork() {
  const work = await transact((store) => store.get(key()));
  const old = await transact((store) => store.index("time").getAllKeys(IDBKeyRange.upperBound(Date.now() - KEPT_FOR)));
  for (const each of old.filter((each) => each !== key())) await transact((store) => store.delete(each));
  return work;
}

/** @param {Work} work */
export async function storeWork(work) {
  await transact((store) => store.put({ ...work, time: Date.now() }, key()));
}

export async function forgetWork() {
  await transact((store) => store.delete(key()));
}
