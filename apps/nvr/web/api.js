/** @param {string} path @param {Query} query What is empty is left out. */
export function withQuery(path, query) {
  const pairs = Object.entries(query).flatMap(([key, values]) =>
    [values ?? ""].flat().flatMap((value) => (value === "" ? [] : [[key, String(value)]])),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** @param {Response} response */
export async function checked(response) {
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The NVR answered ${response.status}.`);
}

/** @param {string} route @param {Query} [query] @param {RequestInit} [options] */
export function request(route, query = {}, options = {}) {
  // An address that holds a login cannot be fetched, and the page's own may.
  return fetch(
    new URL(withQuery(`api/${route}`, query), location.origin + location.pathname),
    options,
  );
}

/** @param {string} route @param {Query} [query] @param {AbortSignal} [signal] */
export async function get(route, query, signal) {
  return (await checked(await request(route, query, { signal }))).json();
}

/** @param {"POST" | "PATCH" | "DELETE"} method @param {string} id @param {object} [settings] */
export async function changeCamera(method, id, settings) {
  const route = method === "POST" ? "cameras" : `cameras/${encodeURIComponent(id)}`;
  const headers = { "Content-Type": "application/json" };
  await checked(await request(route, {}, { method, headers, body: JSON.stringify(settings) }));
  await refreshStatus();
}

export const nvr = {
  /** @type {Status | null} */
  status: null,
  /** @type {(status: Status) => void} */
  onStatus: () => {},
  aheadMs: 0,
  /** By the NVR's clock, which the recordings go by. */
  nowMs: () => Math.round(Date.now() + nvr.aheadMs),
  /** @param {string} id */
  nameOf: (id) => nvr.status?.cameras.find((camera) => camera.id === id)?.name ?? id,
};

export async function refreshStatus() {
  /** @type {Status} */
  const status = await get("status", {}, AbortSignal.timeout(10_000));
  nvr.status = status;
  nvr.aheadMs = status.now_ms - Date.now();
  nvr.onStatus(status);
}
