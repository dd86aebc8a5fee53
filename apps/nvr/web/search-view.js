import { h } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { get } from "./api.js";
import { box, emptyState, textField } from "./controls.js";
import { cardsOf } from "./event-cards.js";
import { choiceFilter, timeFilters } from "./filters.js";
import { timeText, validTime } from "./format.js";
import { useLoad, useScrollPlace } from "./hooks.js";
import { go, nameOf, state, status, withQuery } from "./store.js";

function SearchForm() {
  const { camera, from, to, text = "" } = state.query;
  const { problem } = status().search.text;
  const [words, setWords] = useState(text);
  useLayoutEffect(() => setWords(text), [text]);
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    go("#/search", { text: words, camera, from, to });
  };
  return h(
    "form",
    { class: "filters", onSubmit },
    textField(
      "Describe it",
      { value: words, set: setWords },
      {
        wide: true,
        type: "search",
        disabled: problem !== "",
        placeholder: problem ? `Not available: ${problem}` : "A person in a red jacket",
      },
    ),
    h("button", { class: "primary", disabled: problem !== "" }, "Search"),
    choiceFilter(
      "Camera",
      "camera",
      status().cameras.map(({ id }) => id),
    ),
    timeFilters(),
  );
}

function PickedPerson() {
  const { like, seen, time, x, y, width, height } = state.query;
  /** @type {{data?: StoredEvent}} */
  const { data: event } = useLoad(
    async (signal) => like && (await get("events", { id: like }, signal)).events[0],
    [like],
  );
  const [id, timeMs] = like ? [event?.camera, event?.time_ms] : [seen, validTime(time)];
  const src = like
    ? withQuery("api/thumbnail", { event: like })
    : withQuery("api/crop", { seen, time, x, y, width, height });
  const href = withQuery("#/camera", { id, time: timeMs, event: like, paused: 1 });
  return box(
    "row asked",
    h("img", { alt: "The person who was picked", src }),
    box(
      "",
      h("h2", null, "Looking for this person"),
      id && timeMs && h("a", { class: "quiet", href }, `${nameOf(id)}, ${timeText(timeMs)}`),
    ),
  );
}

/** @param {StoredEvent[]} events */
function lookalikes(events) {
  const likely = events.filter((event) => event.likely);
  const others = events.filter((event) => !event.likely);
  const none = "Nobody else who was seen looks much like them.";
  const caution = "Matching uses clothes and build, so people who are dressed alike appear too.";
  return [
    h(
      "section",
      { class: "stack likely" },
      h("h2", null, "Likely the same person"),
      box("quiet", likely.length > 0 ? caution : none),
      cardsOf(likely),
    ),
    others.length > 0 &&
      h(
        "section",
        { class: "stack unlikely" },
        h("h2", null, "Less alike: mostly other people"),
        cardsOf(others),
      ),
  ];
}

export function SearchView() {
  const { query } = state;
  const picked = !query.text && Boolean(query.like || query.seen);
  const { problem: unable } = status().search.people;
  /** @param {AbortSignal} signal @returns {Promise<StoredEvent[]>} */
  const load = async (signal) => {
    if (picked || query.text) return (await get("search", { ...query, limit: 48 }, signal)).events;
    if (unable) throw new Error(`Person search is not available: ${unable}.`);
    const people = { ...query, type: "object", class: "person", limit: 200 };
    /** @type {{events: StoredEvent[]}} */
    const { events } = await get("events", people, signal);
    return events.filter((event) => event.findable).slice(0, 48);
  };
  const { data: events, problem } = useLoad(load, [query, unable]);
  useScrollPlace(events !== undefined || problem !== undefined);
  const heading = query.text
    ? `The closest to “${query.text}”, even if nothing matches`
    : "Or pick a person, to see where else they appear";
  const nothing = emptyState(
    "Nothing yet",
    "People and things appear here a few seconds after they are seen.",
  );
  const found = events && (picked ? lookalikes(events) : events.length ? cardsOf(events) : nothing);
  return box(
    "stack",
    h(SearchForm, null),
    picked ? h(PickedPerson, null) : h("h2", null, heading),
    found ?? (problem ? emptyState("No results", problem) : emptyState("Searching…")),
  );
}
