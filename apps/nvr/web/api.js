import { state, toast, update, withQuery } from "./store.js";

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if the NVR gave no answer. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Whether trying again may help. @param {unknown} error */
export const isPassing = (error) => error instanceof ApiError && [0, 503].includes(error.status);
/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/**
 * @template T
 * @param {string} path Relative to the page, which may lie under any prefix.
 * @param {RequestInit} options @param {(response: Response) => Promise<T>} read
 */
export async function request(path, options, read) {
  const headers = { "X-Requested-With": "Vidette", "Content-Type": "application/json" };
  try {
    // An address that holds a login cannot be fetched, and the page's own may.
    const url = new URL(path, location.origin + location.pathname);
    const response = await fetch(url, { ...options, headers });
    if (response.ok) return await read(response);
    const { error } = await response.json().catch(() => ({}));
    if (!error && response.status >= 502) throw new TypeError("a proxy cannot reach it");
    throw new ApiError(error ?? `The NVR answered ${response.status}.`, response.status);
  } catch (error) {
    if (error instanceof ApiError || options.signal?.reason?.name === "AbortError") throw error;
    throw new ApiError("Cannot reach the NVR", 0);
  }
}

/** @param {string} route @param {Query} [query] @param {AbortSignal} [ending] */
export function get(route, query = {}, ending = undefined, patienceMs = 30_000) {
  const signal = AbortSignal.any([AbortSignal.timeout(patienceMs), ...(ending ? [ending] : [])]);
  return request(withQuery(`api/${route}`, query), { signal }, (response) => response.json());
}

/** @param {string} method @param {string} path @param {object} [body] @param {AbortSignal} [signal] */
export function send(method, path, body, signal) {
  return request(path, { method, signal, body: JSON.stringify(body) }, (reply) => reply.json());
}

/**
 * Changes a camera. The signal calls that off, if it is not too late.
 * @param {string} method @param {"cameras" | "changes"} route @param {string} id
 * @param {object} [body] @param {AbortSignal} [signal]
 */
export async function change(method, route, id, body, signal) {
  const version = state.status?.settings_version;
  try {
    await send(method, `api/${route}${id && "/"}${encodeURIComponent(id)}`, body, signal);
  } finally {
    if (signal?.aborted) await sleep(1500);
    await refreshStatus();
    if (signal?.aborted && state.status?.settings_version !== version)
      toast("It was too late to cancel: the settings have changed", true);
  }
}

let statusesAsked = 0;
let statusShown = 0;

export async function refreshStatus() {
  const number = ++statusesAsked;
  /** @type {Partial<typeof state>} */
  let news;
  try {
    /** @type {Status} */
    const status = await get("status", {}, undefined, 6000);
    const { now_ms: heardMs } = status;
    news = { status, contact: "ok", problem: "", heardMs, aheadMs: heardMs - Date.now() };
  } catch (error) {
    const code = error instanceof ApiError ? error.status : 0;
    const ended = state.status ? "You were signed out." : state.problem;
    news = [401, 429].includes(code)
      ? { contact: "signed-out", status: null, problem: code === 429 ? messageOf(error) : ended }
      : { contact: "lost", problem: messageOf(error) };
    if (code === 401 && state.contact === "lost" && !state.status) news.problem = "";
  }
  if (number < statusShown) return;
  statusShown = number;
  update(news);
}
