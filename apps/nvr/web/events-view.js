import { h } from "preact";
import { get } from "./api.js";
import { box, emptyState } from "./controls.js";
import { cardsOf } from "./event-cards.js";
import { choiceFilter, timeFilters } from "./filters.js";
import { useLoad } from "./hooks.js";
import { usePagedEvents } from "./paging.js";
import { state } from "./store.js";

export function EventsView() {
  const { camera, class: label, zone, type, from, to } = state.query;
  const filters = { camera, class: label, zone, type, from, to };
  const { events, keepPlace, newer, footer } = usePagedEvents("events", filters);
  const { data: known = {} } = useLoad((signal) => get("filters", {}, signal), [], 10_000);
  return box(
    "stack",
    box(
      "filters",
      ["Camera", "Class", "Zone", "Type"].map((name) =>
        choiceFilter(name, name.toLowerCase(), known[name.toLowerCase()] ?? []),
      ),
      timeFilters(),
    ),
    box("newer", newer),
    events?.length === 0 && emptyState("No events", "Nothing that was seen matches these filters."),
    h("div", { onClickCapture: keepPlace }, cardsOf(events ?? [])),
    footer,
  );
}
