import { get, nvr, withQuery } from "./api.js";
import { attempt, box, emptyState, field, make } from "./dom.js";
import { cardOf } from "./event-cards.js";
import { choiceFilter, timeFilters } from "./filters.js";

/** @param {URLSearchParams} query @param {Status} status */
function formOf(query, status) {
  const { problem } = status.search.text;
  const words = make("input", {
    type: "search",
    value: query.get("text") ?? "",
    disabled: problem !== "",
    placeholder: problem ? `Not available: ${problem}` : "A person in a red jacket",
  });
  const cameras = status.cameras.map((camera) => camera.id);
  const submit = make("button", { className: "primary", disabled: problem !== "" }, "Search");
  const form = make(
    "form",
    { className: "filters" },
    field("Describe it", words),
    submit,
    choiceFilter(query, "camera", cameras),
    ...timeFilters(query),
  );
  form.firstElementChild?.classList.add("wide");
  form.onsubmit = (event) => {
    event.preventDefault();
    const { camera, from, to } = Object.fromEntries(query);
    location.hash = withQuery("#/search", { text: words.value, camera, from, to });
  };
  return form;
}

/** @param {URLSearchParams} query */
function headingOf(query) {
  if (query.has("text")) return [`Best matches for “${query.get("text")}”`];
  const text = "This person’s appearances, the most alike first";
  if (query.has("seen")) return [text];
  if (!query.has("like")) return ["Or pick a person, to see where else they appear"];
  return [
    make("img", { alt: "", src: withQuery("api/thumbnail", { event: query.get("like") ?? "" }) }),
    text,
  ];
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function searchView(query, signal) {
  const status = /** @type {Status} */ (nvr.status);
  const cards = box("cards", emptyState("Searching…"));
  const asked = ["text", "like", "seen"].some((key) => query.has(key));
  attempt(async () => {
    try {
      const { problem } = status.search.people;
      if (!asked && problem) throw new Error(`People cannot be found again: ${problem}.`);
      const given = { ...Object.fromEntries(query), limit: 48 };
      const { events } = await (asked
        ? get("search", given, signal)
        : get("events", { ...given, type: "object", class: "person" }, signal));
      cards.replaceChildren(...events.map(cardOf));
      if (events.length === 0)
        cards.append(
          emptyState(
            "Nothing yet",
            "People and things appear here a few seconds after they are seen.",
          ),
        );
    } catch (error) {
      cards.replaceChildren(emptyState("No results", error instanceof Error ? error.message : ""));
    }
  });
  return {
    element: box(
      "stack",
      formOf(query, status),
      make("h2", { className: "row asked" }, ...headingOf(query)),
      cards,
    ),
  };
}
