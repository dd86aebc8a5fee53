import { useRef } from "preact/hooks";
import { get } from "./api.js";
import { box, button, problemText } from "./controls.js";
import { validTime } from "./format.js";
import { useLoad, useScrollPlace } from "./hooks.js";
import { remember, state, update } from "./store.js";

const PAGE = 60;
const MOST_SHOWN = 3000;

/**
 * A list of events that grows at its end, and holds still while new ones come. The address has its
 * length and its newest time, so Back and Reload give the same cards.
 * @param {"events" | "alerts"} route @param {Query} filters @param {number} [version] Reloads it.
 */
export function usePagedEvents(route, filters, version = 0) {
  const shown = Math.min(Math.max(Math.floor(Number(state.query.shown)) || 0, PAGE), MOST_SHOWN);
  const key = JSON.stringify([filters, state.visit]);
  // Until the address has it, the newest time is that of the first answer.
  const pinned = useRef({ key, newestMs: validTime(state.query.newest) });
  if (pinned.current.key !== key) pinned.current = { key, newestMs: validTime(state.query.newest) };
  const pin = pinned.current;
  const { data, earlier, problem } = useLoad(
    async (signal) => {
      const to = pin.newestMs
        ? Math.min(pin.newestMs + 1, Number(filters.to || Infinity))
        : filters.to;
      /** @type {StoredEvent[]} */
      const events = [];
      for (let more = true; more && events.length <= shown; ) {
        const limit = Math.min(shown + 1 - events.length, 1000);
        const page = await get(route, { ...filters, to, after: events.at(-1)?.id, limit }, signal);
        more = page.events.length === limit;
        events.push(...page.events);
      }
      if (events.length > 0) pin.newestMs ??= Math.max(...events.map((own) => own.time_ms));
      return { key, events: events.slice(0, shown), more: events.length > shown };
    },
    [key, shown, version],
  );
  const list = data ?? (earlier?.key === key ? earlier : undefined);
  useScrollPlace(list !== undefined || problem !== undefined);
  const head = useLoad(
    (signal) => get(route, { ...filters, limit: 5 }, signal),
    [key, version],
    3000,
  );
  const known = new Set(list?.events.map((event) => event.id));
  const hasNewer = Boolean(
    data && head.data?.events.some((/** @type {StoredEvent} */ { id }) => !known.has(id)),
  );
  const showNewer = () => {
    remember({ shown: "", newest: "" });
    update({ visit: state.visit + 1 });
    scrollTo(0, 0);
  };
  /** @param {MouseEvent} event */
  const showOlder = ({ detail: clicks }) => {
    if (clicks > 1) return;
    remember({ shown: shown + PAGE, newest: pin.newestMs });
    update();
  };
  if (hasNewer && known.size === 0) queueMicrotask(showNewer);
  const older =
    shown < MOST_SHOWN
      ? button("Show older", showOlder, { disabled: !data })
      : box("quiet", "To see older ones, set “To”.");
  return {
    events: list?.events,
    /** Call it when a card is opened. */
    keepPlace: () => remember({ newest: pin.newestMs }),
    newer: hasNewer && button("Show newer", showNewer, { class: "primary" }),
    footer: box("row middle", problemText(problem), list?.more && older),
  };
}
