import { nvr, refreshStatus } from "./api.js";
import { cameraView } from "./camera-view.js";
import { repeat } from "./dom.js";
import { eventsView } from "./events-view.js";
import { troubleOf } from "./format.js";
import { gridView } from "./grid-view.js";
import { searchView } from "./search-view.js";
import { systemView } from "./system-view.js";

/** @type {Map<string, (query: URLSearchParams, signal: AbortSignal) => View>} */
const views = new Map([
  ["#/live", gridView],
  ["#/camera", cameraView],
  ["#/events", eventsView],
  ["#/search", searchView],
  ["#/system", systemView],
]);
const health = /** @type {HTMLElement} */ (document.getElementById("health"));
let leaving = new AbortController();
/** @type {View | undefined} */
let view;

function navigate() {
  if (!nvr.status) return;
  leaving.abort();
  leaving = new AbortController();
  const [given, query] = location.hash.split("?");
  const path = views.has(given) ? given : "#/live";
  view = (views.get(path) ?? gridView)(new URLSearchParams(query), leaving.signal);
  document.querySelector("dialog")?.close();
  document.querySelector("main")?.replaceChildren(view.element);
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.getAttribute("href") === path.replace("camera", "live");
    link.ariaCurrent = current ? "page" : null;
  }
  view.update?.(nvr.status);
  scrollTo(0, 0);
}

nvr.onStatus = (status) => {
  const well = status.cameras.filter((camera) => !troubleOf(camera)).length;
  health.textContent = `${well} of ${status.cameras.length} cameras healthy`;
  health.className = well === status.cameras.length ? "good" : "warn";
  if (view) view.update?.(status);
  else navigate();
};

addEventListener("hashchange", navigate);
repeat(
  () =>
    refreshStatus().catch(() => {
      health.textContent = "Cannot reach the NVR";
      health.className = "bad";
    }),
  new AbortController().signal,
);
