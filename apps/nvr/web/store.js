// All that the page knows. The views are drawn from it, and the user's place is in the address.

export const state = {
  /** The latest, which is stale unless the contact is "ok". @type {Status | null} */
  status: null,
  /** @type {"waiting" | "ok" | "lost" | "signed-out"} */
  contact: "waiting",
  /** Why the contact is not "ok". */
  problem: "",
  /** When the status came, by the NVR's clock. */
  heardMs: 0,
  aheadMs: 0,
  unseenAlerts: 0,
  path: "",
  /** @type {Record<string, string | undefined>} */
  query: {},
  /** Rises whenever the user goes somewhere. */
  visit: 0,
  /** Where the page was scrolled to when the user left this place. @type {number | undefined} */
  scrollY: undefined,
  /** @type {{text: string, bad: boolean} | null} */
  toast: null,
  /** @type {import("preact").VNode<any> | null} */
  dialog: null,
};

let redraw = () => {};

/** @param {() => void} listener */
export function onUpdate(listener) {
  redraw = listener;
}

/** @param {Partial<typeof state>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  redraw();
}

/** For the views, which are drawn only once there is one. */
export const status = () => /** @type {Status} */ (state.status);
/** By the NVR's clock, which the recordings go by. */
export const nowMs = () => Math.round(Date.now() + state.aheadMs);
export const mayChange = () => state.status?.user.role === "admin";
/** @param {string} id */
export const cameraWith = (id) => state.status?.cameras.find((camera) => camera.id === id);
/** @param {string} id */
export const nameOf = (id) => cameraWith(id)?.name ?? id;

let toastTimer = 0;

/** @param {string} text */
export function toast(text, bad = false) {
  update({ toast: { text, bad } });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => update({ toast: null }), bad ? 8000 : 4000);
}

/** @param {string} path @param {Query} query What is empty is left out. */
export function withQuery(path, query) {
  const pairs = Object.entries(query).flatMap(([key, values]) =>
    [values ?? ""].flat().flatMap((value) => (value === "" ? [] : [[key, String(value)]])),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** @param {string} path @param {Query} [query] */
export function go(path, query = {}) {
  location.hash = withQuery(path, query);
}

/** Notes the user's place in the address, without a step in the history. @param {Query} changes */
export function remember(changes) {
  const hash = withQuery(state.path, { ...state.query, ...changes });
  // The user may have gone elsewhere, and the event that says so be yet to come.
  if (location.hash !== knownHash || hash === knownHash) return;
  history.replaceState(history.state, "", hash);
  readAddress();
}

let knownHash = "";

function readAddress() {
  knownHash = location.hash;
  const [path, ...query] = knownHash.split("?");
  state.path = path || "#/live";
  state.query = Object.fromEntries(new URLSearchParams(query.join("?")));
}

function arrive() {
  const left = state.path;
  readAddress();
  if (state.path !== left) scrollTo(0, 0);
  update({ visit: state.visit + 1, scrollY: history.state?.scrollY, dialog: null });
}

export function followAddress() {
  let timer = 0;
  const noteScroll = () => {
    clearTimeout(timer);
    if (location.hash === knownHash && state.scrollY === undefined)
      history.replaceState({ scrollY }, "");
  };
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(noteScroll, 150);
  });
  addEventListener("click", noteScroll, { capture: true });
  addEventListener("hashchange", arrive);
  arrive();
}
