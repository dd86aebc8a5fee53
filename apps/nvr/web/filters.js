// Filters live in the address, so that going back and sharing a link keep them.

import { h } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { choiceField, textField } from "./controls.js";
import { inputTime, validTime } from "./format.js";
import { go, nameOf, remember, state, update } from "./store.js";

const MINUTE_MS = 60_000;
/** How far a list was paged holds only for its filters. */
const PAGING = { shown: "", newest: "" };

/** @param {Query} changes */
export function refine(changes) {
  go(state.path, { ...state.query, ...PAGING, ...changes });
}

/** @param {string} label @param {string} key @param {string[]} values */
export function choiceFilter(label, key, values) {
  const value = state.query[key] ?? "";
  const choices = [...new Set(["", ...values, value])].map((own) => [
    own,
    !own ? "All" : key === "camera" ? nameOf(own) : own,
  ]);
  return choiceField(label, { value, set: (own) => refine({ [key]: own }) }, choices);
}

/** "To" takes in its whole minute. @param {{label: string, edge: "from" | "to"}} props */
function TimeFilter({ label, edge }) {
  const timeMs = validTime(state.query[edge]);
  const given = timeMs ? inputTime(timeMs - (edge === "to" ? 1 : 0)).slice(0, 16) : "";
  const [value, setValue] = useState(given);
  // What is half typed stays as it is, until the user goes somewhere.
  useLayoutEffect(() => setValue(given), [state.visit]);
  /** @param {string} text */
  const set = (text) => {
    setValue(text);
    const typedMs = validTime(new Date(text));
    remember({ ...PAGING, [edge]: typedMs && typedMs + (edge === "to" ? MINUTE_MS : 0) });
    update();
  };
  return textField(label, { value, set }, { type: "datetime-local" });
}

export function timeFilters() {
  return [
    h(TimeFilter, { label: "From", edge: "from" }),
    h(TimeFilter, { label: "To", edge: "to" }),
  ];
}
