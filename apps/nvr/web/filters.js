import { nvr, withQuery } from "./api.js";
import { field, make, select } from "./dom.js";
import { capitalised, inputTime, timeIn } from "./format.js";

// Filters live in the address, so that going back and sharing a link keep them.

/** @param {URLSearchParams} query @param {Query} changes */
export function refine(query, changes) {
  location.hash = withQuery(location.hash.split("?")[0], {
    ...Object.fromEntries(query),
    ...changes,
  });
}

/** @param {URLSearchParams} query @param {string} key @param {string[]} values */
export function choiceFilter(query, key, values) {
  const chosen = query.get(key) ?? "";
  /** @param {string} value */
  const textOf = (value) => (key === "camera" ? nvr.nameOf(value) : value);
  const all = new Set(["", ...values, chosen]);
  const control = select(
    [...all].map((value) => [value, value ? textOf(value) : "All"]),
    chosen,
  );
  control.onchange = () => refine(query, { [key]: control.value });
  return field(capitalised(key), control);
}

/** @param {URLSearchParams} query */
export function timeFilters(query) {
  return ["from", "to"].map((key) => {
    const timeMs = Number(query.get(key));
    const input = make("input", {
      type: "datetime-local",
      value: timeMs ? inputTime(timeMs).slice(0, 16) : "",
    });
    const shown = input.value;
    // Each digit that is typed would else be a change.
    const apply = () => input.value !== shown && refine(query, { [key]: timeIn(input) });
    let typing = false;
    input.onkeydown = (event) => {
      typing = event.key !== "Enter";
      if (!typing) apply();
    };
    input.onchange = () => typing || apply();
    input.onblur = apply;
    return field(capitalised(key), input);
  });
}
