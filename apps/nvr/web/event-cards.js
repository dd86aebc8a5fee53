import { h } from "preact";
import { box } from "./controls.js";
import { capitalised, timeText } from "./format.js";
import { nameOf, withQuery } from "./store.js";

const PRE_ROLL_MS = 2000;
/** @type {Record<string, string | undefined>} */
const VERBS = {
  crossing: "crossed",
  enter: "entered",
  leave: "left",
  dwell: "stayed in",
  stationary: "stopped",
  rule: "set off",
};

/** @param {StoredEvent} event */
export function titleOf(event) {
  if (event.type === "online" || event.type === "offline") return `Went ${event.type}`;
  const direction = event.direction_name ?? event.direction;
  const words = [
    event.class || (event.count !== undefined && `${event.count} at once`),
    VERBS[event.type],
    event.zone,
    direction && `(${direction})`,
    event.class && event.count !== undefined && `with ${event.count} at once`,
    event.speed_kmh !== undefined && `at ${event.speed_kmh.toFixed(0)} km/h`,
  ];
  return capitalised(words.filter(Boolean).join(" ") || event.type);
}

/** @param {StoredEvent} event */
function thumbnailOf(event) {
  const src = withQuery("api/thumbnail", { event: event.id });
  if (event.thumbnail) return h("img", { class: "thumbnail", loading: "lazy", alt: "", src });
  return box("thumbnail", event.reason ?? event.type);
}

/** @param {{event: StoredEvent, current?: boolean, children?: Child}} props */
export function Card({ event, current, children }) {
  const time = event.time_ms - (event.type === "online" ? 0 : PRE_ROLL_MS);
  const href = withQuery("#/camera", { id: event.camera, time, event: event.id });
  const again = withQuery("#/search", { like: event.id });
  return h(
    "article",
    {
      class: event.seen === false ? "card new" : "card",
      "data-event": event.id,
      "aria-current": current || undefined,
    },
    h(
      "a",
      { href },
      thumbnailOf(event),
      box(
        "caption",
        h("strong", null, titleOf(event)),
        h("span", { class: "quiet" }, nameOf(event.camera)),
        h("time", { class: "quiet" }, timeText(event.time_ms)),
      ),
    ),
    event.similarity !== undefined &&
      h("span", { class: "badge", title: "Similarity" }, event.similarity.toFixed(2)),
    event.findable && h("a", { class: "find", href: again }, "Find again"),
    children,
  );
}

/** @param {StoredEvent[]} events */
export function cardsOf(events) {
  return box(
    "cards",
    events.map((event) => h(Card, { key: event.id, event })),
  );
}
