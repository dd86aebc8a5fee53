import { nvr, withQuery } from "./api.js";
import { box, make } from "./dom.js";
import { capitalised, timeText } from "./format.js";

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
function titleOf(event) {
  if (event.type === "online" || event.type === "offline") return `Went ${event.type}`;
  const words = [
    event.class,
    VERBS[event.type],
    event.zone,
    event.direction && `(${event.direction})`,
  ];
  return capitalised(words.filter(Boolean).join(" ") || event.type);
}

/** @param {StoredEvent} event */
function thumbnailOf(event) {
  const src = withQuery("api/thumbnail", { event: event.id });
  if (event.thumbnail)
    return make("img", { className: "thumbnail", loading: "lazy", alt: "", src });
  return box("thumbnail", event.reason ?? event.type);
}

/** @param {StoredEvent} event */
export function cardOf(event) {
  const href = withQuery("#/camera", {
    id: event.camera,
    time: event.time_ms - (event.thumbnail ? PRE_ROLL_MS : 0),
  });
  const where = make("span", { className: "quiet" }, nvr.nameOf(event.camera));
  const when = make("time", { className: "quiet" }, timeText(event.time_ms));
  const title = make("strong", { title: titleOf(event) }, titleOf(event));
  const card = make(
    "article",
    { className: "card" },
    make("a", { href }, thumbnailOf(event), box("caption", title, where, when)),
  );
  if (event.similarity !== undefined)
    card.append(
      make("span", { className: "badge", title: "Similarity" }, event.similarity.toFixed(2)),
    );
  if (
    event.type === "object" &&
    event.class.toLowerCase() === "person" &&
    !nvr.status?.search.people.problem
  )
    card.append(
      make(
        "a",
        { className: "find", href: withQuery("#/search", { like: event.id }) },
        "Find again",
      ),
    );
  return card;
}
