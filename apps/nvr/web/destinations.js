import { h } from "preact";
import { send } from "./api.js";
import { ActionButton, box, button, input, select } from "./controls.js";
import { status } from "./store.js";

const FORMATS = [
  ["compact", "JSON"],
  ["ntfy", "ntfy"],
  ["slack", "Slack"],
  ["record", "Whole record"],
];

/** As the API takes them. One that is stored goes by its key. @param {DestinationDraft[]} drafts */
export function destinationsIn(drafts) {
  return drafts.map(({ key, url = "", format }) => {
    if (key) return { key };
    return url.includes("#") ? url.trim() : `${url.trim()}#format=${format}`;
  });
}

/** @param {DestinationDraft} draft @param {{camera?: string, rule?: string}} [about] */
export function testButton(draft, about) {
  const [destination] = destinationsIn([draft]);
  return h(ActionButton, {
    key: JSON.stringify(destination), // So that what a test found goes with any change.
    text: "Test",
    success: "Delivered",
    labels: { publish: "Send to" },
    action: () => send("POST", "api/destinations/test", { destination, ...about }),
  });
}

/**
 * @param {{destinations: DestinationDraft[], set: (all: DestinationDraft[]) => void,
 *   camera: string, rule: string}} props
 */
export function DestinationFields({ destinations, set, camera, rule }) {
  const rows = destinations.map((draft, at) => {
    /** @param {"url" | "format"} key */
    const bind = (key) => ({
      value: draft[key] ?? "",
      set: (/** @type {string} */ value) => set(destinations.with(at, { ...draft, [key]: value })),
    });
    const address = {
      "aria-label": "Send to",
      placeholder: "https://… or mqtt://…",
      class: "grow",
    };
    return box(
      "row destination",
      draft.key
        ? box("grow", draft.name)
        : [
            input(bind("url"), { ...address, required: true, spellcheck: false, inputMode: "url" }),
            select(bind("format"), FORMATS, { "aria-label": "Format" }),
          ],
      button("Remove", () => set(destinations.toSpliced(at, 1))),
      testButton(draft, { camera, rule: rule || "test" }),
    );
  });
  const others = status().destinations.filter(
    ({ key }) => !destinations.some((own) => own.key === key),
  );
  /** @param {string} key */
  const reuse = (key) => set([...destinations, ...others.filter((own) => own.key === key)]);
  return box(
    "stack",
    h("h3", null, "Destinations"),
    rows,
    box(
      "row",
      button("Add a destination", () => set([...destinations, { url: "", format: "compact" }])),
      others.length > 0 &&
        select(
          { value: "", set: reuse },
          [["", "Or one in use…"], ...others.map(({ key, name }) => [key, name])],
          { "aria-label": "A destination in use", class: "grow" },
        ),
    ),
  );
}
