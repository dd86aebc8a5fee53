import { cloneElement, h, render } from "preact";
import { useLayoutEffect, useReducer } from "preact/hooks";
import { AlertsView } from "./alerts-view.js";
import { get, refreshStatus, sleep } from "./api.js";
import { CameraView } from "./camera-view.js";
import { box, emptyState } from "./controls.js";
import { CountsView } from "./counts-view.js";
import { EventsView } from "./events-view.js";
import { GridView } from "./grid-view.js";
import { lostContactText, troubleOf } from "./health.js";
import { useLoad } from "./hooks.js";
import { SearchView } from "./search-view.js";
import { SignIn, SignOut } from "./sign-in.js";
import { followAddress, onUpdate, state, status, update } from "./store.js";
import { SystemView } from "./system-view.js";

/** @type {[string, string, () => Child][]} */
const TABS = [
  ["#/live", "Live", GridView],
  ["#/alerts", "Alerts", AlertsView],
  ["#/events", "Events", EventsView],
  ["#/counts", "Counts", CountsView],
  ["#/search", "Search", SearchView],
  ["#/system", "System", SystemView],
];

function Health() {
  const { cameras } = status();
  const well = cameras.filter((camera) => !troubleOf(camera)).length;
  const lost = state.contact !== "ok";
  const mood = lost ? "bad" : well === cameras.length ? "good" : "warn";
  return h(
    "a",
    { id: "health", href: "#/system", role: "status", class: mood },
    lost ? state.problem : `${well} of ${cameras.length} cameras healthy`,
  );
}

function Frame() {
  const countAlerts = async (/** @type {AbortSignal} */ signal) =>
    update({ unseenAlerts: (await get("alerts", { limit: 1 }, signal)).unseen });
  useLoad(countAlerts, [], 3000);
  const [current, , view] = TABS.find(([path]) => path === state.path) ?? TABS[0];
  const unseen = state.unseenAlerts;
  const links = TABS.map(([href, text]) =>
    h(
      "a",
      { href, "aria-current": href === current ? "page" : undefined },
      text,
      href === "#/alerts" &&
        unseen > 0 &&
        h("span", { class: "unseen", title: "Not yet seen" }, unseen > 99 ? "99+" : unseen),
    ),
  );
  const logo = h("img", { src: "icon.svg", alt: "" });
  const lost = lostContactText();
  return [
    h(
      "header",
      null,
      h("a", { class: "brand", href: "#/live" }, logo, h("span", null, "Vidette")),
      h("nav", null, links),
      h(Health, null),
      status().user.signed_in && h(SignOut, null),
    ),
    lost && h("div", { class: "banner" }, `${lost}. What is shown may be out of date.`),
    h(
      "main",
      null,
      state.path === "#/camera" ? h(CameraView, { key: state.query.id }) : h(view, null),
    ),
    // Preact would skip the very same node, and a dialog would not see the status change.
    state.dialog && cloneElement(state.dialog),
  ];
}

function App() {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => onUpdate(() => redraw(0)), []);
  const { contact, toast } = state;
  if (contact === "signed-out") return h(SignIn, null);
  if (!state.status)
    return box("", contact === "lost" && emptyState(state.problem, "Trying again."));
  return [
    h(Frame, null),
    toast && h("div", { id: "toast", role: "alert", class: toast.bad ? "bad" : "" }, toast.text),
  ];
}

followAddress();
render(h(App, null), document.body);
for (;;) {
  await refreshStatus();
  await sleep(2000);
}
