import { get } from "./api.js";
import { attempt, box, button, emptyState, repeat } from "./dom.js";
import { cardOf } from "./event-cards.js";
import { choiceFilter, timeFilters } from "./filters.js";

const PAGE = 60;

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function eventsView(query, signal) {
  const filters = box("filters");
  const cards = box("cards");
  /** @type {StoredEvent[]} */
  let shown = [];
  /** @param {number} [after] @returns {Promise<StoredEvent[]>} */
  const page = async (after) =>
    (await get("events", { ...Object.fromEntries(query), after, limit: PAGE }, signal)).events;
  /** @param {StoredEvent[]} events */
  const append = (events) => {
    shown.push(...events);
    cards.append(...events.map(cardOf));
    older.hidden = events.length < PAGE;
    if (shown.length === 0)
      cards.append(emptyState("No events", "Nothing that was seen matches these filters."));
  };
  /** @param {StoredEvent[]} events */
  const restart = (events) => {
    shown = [];
    cards.replaceChildren();
    newer.hidden = true;
    append(events);
  };
  const older = button("Show older", async () => append(await page(shown.at(-1)?.id)));
  // Cards that moved under the pointer could not be clicked.
  const newer = button("Show newer", async () => restart(await page()), "primary");
  older.hidden = newer.hidden = true;

  attempt(async () => {
    const known = await get("filters", {}, signal);
    const choices = ["camera", "class", "zone", "type"].map((key) =>
      choiceFilter(query, key, known[key]),
    );
    filters.append(...choices, ...timeFilters(query), newer);
    restart(await page());
    repeat(
      async () => {
        const events = await page();
        if (shown.length === 0 && events.length > 0) restart(events);
        newer.hidden = events.every((event) => shown.some((own) => own.id === event.id));
      },
      signal,
      3000,
    );
  });
  return { element: box("stack", filters, cards, box("row middle", older)) };
}
