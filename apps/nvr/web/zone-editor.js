import { h } from "preact";
import { useMemo, useReducer, useState } from "preact/hooks";
import { ApiError, change } from "./api.js";
import { box, button, choiceField, problemText, textField } from "./controls.js";
import { Drawing } from "./drawing.js";
import { capitalised, listIn } from "./format.js";
import { useAction, useDraft, useWork } from "./hooks.js";
import { outlinesOf, sharedSite, siteOf } from "./outlines.js";
import { status, toast } from "./store.js";

/** @import {Screen} from "./screen.js" */

const AREA_HINT = "Drag a rectangle. Or click its corners, and then the first one again.";
const HINTS = {
  line: "Drag from one end to the other, or click both. The arrow shows the “in” direction.",
  zone: AREA_HINT,
  ignore: `${AREA_HINT} Detections centred in it are ignored.`,
  ground: "Click a ground point whose position in metres you know. Speeds need four, far apart.",
};
const ANCHORS = [
  ["center", "Centre"],
  ["foot", "Foot"],
];

/** @param {{outline: Outline, number: number, remove: () => void, changed: () => void}} props */
function OutlineFields({ outline, number, remove, changed }) {
  const { kind, shape, metres } = outline;
  const { bind } = useDraft(() => ({
    name: shape.name,
    classes: shape.classes?.join(", ") ?? "",
    anchor: shape.anchor ?? "center",
    dwell: String(shape.dwell_s || ""),
    in: shape.directions?.[0] ?? "",
    out: shape.directions?.[1] ?? "",
    x: metres[0],
    y: metres[1],
  }));
  /** @param {Parameters<typeof bind>[0]} key @param {(value: string) => unknown} apply */
  const bound = (key, apply) => ({
    value: bind(key).value,
    set(/** @type {string} */ value) {
      bind(key).set(value);
      apply(value.trim());
      changed();
    },
  });
  /** @param {string} into @param {string} out */
  const name = (into, out) => (shape.directions = into || out ? [into || "in", out || "out"] : []);
  const deletion = button("Delete", remove);
  if (kind === "ignore") return box("shape", h("strong", null, `Ignored area ${number}`), deletion);
  if (kind === "ground") {
    const place = { type: "number", step: "any", required: true };
    return box(
      "shape",
      h("strong", null, `Ground point ${number}`),
      deletion,
      textField(
        "Across (m)",
        bound("x", (value) => (metres[0] = value)),
        place,
      ),
      textField(
        "Along (m)",
        bound("y", (value) => (metres[1] = value)),
        place,
      ),
    );
  }
  return box(
    "shape",
    textField(
      capitalised(kind),
      bound("name", (value) => (shape.name = value)),
      {
        required: true,
        maxLength: 100,
      },
    ),
    deletion,
    textField(
      "Classes",
      bound("classes", (value) => (shape.classes = listIn(value))),
      {
        placeholder: "Any",
      },
    ),
    choiceField(
      "Anchor point",
      bound("anchor", (value) => (shape.anchor = value)),
      ANCHORS,
    ),
    kind === "line"
      ? [
          textField(
            "With the arrow",
            bound("in", (own) => name(own, bind("out").value.trim())),
            {
              placeholder: "in",
            },
          ),
          textField(
            "Against it",
            bound("out", (own) => name(bind("in").value.trim(), own)),
            {
              placeholder: "out",
            },
          ),
        ]
      : textField(
          "Long stay after (s)",
          bound("dwell", (own) => (shape.dwell_s = Number(own))),
          {
            type: "number",
            min: 0,
            step: "any",
            placeholder: "Not reported",
          },
        ),
  );
}

/** @param {{camera: CameraStatus, screen: Screen, close: () => void}} props */
export function ZoneEditor({ camera, screen, close }) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  const [base, setBase] = useState(camera);
  const drawing = useMemo(
    () => new Drawing(screen, outlinesOf(base, base), () => redraw(0)),
    [base],
  );
  useWork((signal) => drawing.listen(signal), [drawing]);
  screen.outlines = outlinesOf(sharedSite(status(), camera), camera);
  const { busy, error, problem, run, cancel } = useAction();

  /** @param {string | undefined} revision */
  const save = (revision) =>
    run(async (signal) => {
      drawing.finish();
      const before = new Map(Object.entries(siteOf(outlinesOf(base, base))));
      const changes = Object.entries(siteOf(drawing.outlines)).filter(
        ([key, value]) => JSON.stringify(value) !== JSON.stringify(before.get(key)),
      );
      const body = { ...Object.fromEntries(changes), revision };
      if (changes.length > 0) await change("PATCH", "cameras", camera.id, body, signal);
      toast(changes.length > 0 ? "Saved" : "Nothing was changed");
      close();
    });
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    save(base.revision);
  };
  const { current, outlines } = drawing;
  /** @param {string} text @param {OutlineKind} kind */
  const tool = (text, kind) =>
    button(text, () => run(() => drawing.begin(kind)), { "aria-pressed": current?.kind === kind });
  const fields = outlines.map((outline, at) =>
    h(OutlineFields, {
      key: outline,
      outline,
      number: outlines.slice(0, at + 1).filter(({ kind }) => kind === outline.kind).length,
      remove: () => drawing.remove(outline),
      changed: () => drawing.show(),
    }),
  );
  const refused = error instanceof ApiError && error.status === 409;
  const conflict = box(
    "stack",
    problemText("Someone else has changed this camera’s shapes or rules since you began."),
    box(
      "row",
      button("Load theirs", () => run(() => setBase(camera))),
      button("Save mine over them", () => save(undefined)),
    ),
  );
  return h(
    "form",
    { class: "panel stack", onSubmit, "aria-busy": Boolean(busy) },
    h("h2", null, "Lines and zones"),
    box(
      "tools",
      tool("Draw a line", "line"),
      tool("Draw a zone", "zone"),
      tool("Ignore an area", "ignore"),
      tool("Mark the ground", "ground"),
    ),
    h("p", { class: "quiet" }, current ? HINTS[current.kind] : "Drag a corner to move it."),
    current && button("Discard it", () => run(() => drawing.discard())),
    camera.analysis !== "full" &&
      h(
        "p",
        { class: "caution" },
        "Objects are counted only while this camera is set to track every frame.",
      ),
    fields,
    box(
      "stack actions",
      refused || (camera.revision !== base.revision && !busy) ? conflict : problemText(problem),
      box(
        "row end",
        button("Cancel", () => [cancel(), close()]),
        h("button", { class: "primary", disabled: busy }, busy ? "Working…" : "Save"),
      ),
    ),
  );
}
