import { h } from "preact";
import { useState } from "preact/hooks";
import { send } from "./api.js";
import { ActionButton, box, choiceField, emptyState } from "./controls.js";
import { Card } from "./event-cards.js";
import { choiceFilter, refine } from "./filters.js";
import { usePagedEvents } from "./paging.js";
import { mayChange, state, status, update } from "./store.js";

const SHOWN = [
  ["", "All"],
  ["1", "Not yet seen"],
];

export function AlertsView() {
  const { camera, unseen = "" } = state.query;
  const [marks, setMarks] = useState(0);
  const { events, keepPlace, newer, footer } = usePagedEvents("alerts", { camera, unseen }, marks);
  /** @param {string} text @param {object} body */
  const marker = (text, body) =>
    h(ActionButton, {
      text,
      async action() {
        update({ unseenAlerts: (await send("POST", "api/alerts/seen", body)).unseen });
        setMarks((count) => count + 1);
      },
    });
  const ids = events?.map((event) => event.id) ?? [];
  const fresh = events?.some((event) => !event.seen);
  // Neither covers an alert that came after the list was loaded.
  const all = camera
    ? marker("Mark these as seen", { ids })
    : marker("Mark all as seen", { through: Math.max(...ids) });
  const cards = events?.map((event) =>
    h(
      Card,
      { key: event.id, event },
      mayChange()
        ? marker(event.seen ? "Mark as new" : "Mark as seen", {
            ids: [event.id],
            seen: !event.seen,
          })
        : !event.seen && box("quiet", "Not yet seen"),
    ),
  );
  const advice = "An alert is a rule that fired. Open a camera, and choose Rules.";
  return box(
    "stack narrow",
    box(
      "filters",
      choiceFilter(
        "Camera",
        "camera",
        status().cameras.map(({ id }) => id),
      ),
      choiceField("Show", { value: unseen, set: (value) => refine({ unseen: value }) }, SHOWN),
      box(
        "row end",
        mayChange() && (fresh || (!camera && ids.length > 0 && state.unseenAlerts > 0)) && all,
      ),
    ),
    box("newer", newer),
    events?.length === 0 &&
      (unseen ? emptyState("No new alerts") : emptyState("No alerts", advice)),
    h("div", { class: "cards list alerts", onClickCapture: keepPlace }, cards),
    footer,
  );
}
