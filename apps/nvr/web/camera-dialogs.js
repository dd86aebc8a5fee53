import { h } from "preact";
import { change } from "./api.js";
import { ActionButton, box, choiceField, Dialog, textField } from "./controls.js";
import { useDraft } from "./hooks.js";
import { status } from "./store.js";

/** @type {Labels} */
const LABELS = {
  name: "Name",
  location: "Address",
  substream: "Smaller stream to analyse",
  analysis: "Analysis",
  record: "Recording",
  sound: "Sound",
  fingerprint: "Certificate fingerprint",
  poll: "Polling",
  ca: "Certificate authority",
  lines: "Lines",
  zones: "Zones",
  rules: "Rules",
  ignore: "Ignored areas",
  ground: "Ground points",
};
/** @type {Record<string, string[][]>} */
const CHOICES = {
  analysis: [
    ["full", "Track every frame"],
    ["background", "Keyframes, unless it is being watched"],
    ["off", "None"],
  ],
  record: [
    ["true", "All the time"],
    ["false", "Never"],
  ],
  sound: [
    ["true", "On"],
    ["false", "Off"],
  ],
};
const LOGINS = [
  ["true", "Keep the stored user and password"],
  ["false", "Use only the login in the address"],
];

/** @param {string} name */
function freeIdFor(name) {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  const stem = [...(words?.join("-") ?? "camera")].slice(0, 40).join("");
  const { cameras, stored_changes: stored } = status();
  const taken = [...cameras, ...stored].map((own) => own.id);
  let id = stem;
  for (let copy = 2; taken.includes(id); ++copy) id = `${stem}-${copy}`;
  return id;
}

/** Adds a camera, or changes one. @param {{camera?: CameraStatus}} props */
export function CameraDialog({ camera }) {
  const { initial, draft, bind } = useDraft(() => ({
    name: camera?.name ?? "",
    location: camera?.stream.location ?? "",
    substream: camera?.substream?.location ?? "",
    analysis: camera?.analysis ?? "full",
    record: String(camera?.record ?? true),
    sound: String(camera?.sound ?? true),
    fingerprint: camera?.fingerprint ?? "",
    keep_login: "true",
  }));
  // Only these are sent, so that the job file and other people keep their say in the rest.
  /** @type {Record<string, string | boolean>} */
  const changed = Object.fromEntries(
    Object.entries(draft)
      .filter(([key, value]) => value !== initial[/** @type {keyof typeof draft} */ (key)])
      .map(([key, value]) => [
        key,
        ["record", "sound"].includes(key) ? value === "true" : value.trim(),
      ]),
  );
  delete changed.keep_login;
  const moves = camera?.has_login && Boolean(changed.location || changed.substream);
  if (moves) changed.keep_login = draft.keep_login === "true";
  /** @param {AbortSignal} signal */
  const action = (signal) => {
    if (!camera)
      return change("POST", "cameras", "", { id: freeIdFor(draft.name), ...changed }, signal);
    return (
      Object.keys(changed).length > 0 && change("PATCH", "cameras", camera.id, changed, signal)
    );
  };
  const address = { spellcheck: false, inputMode: "url" };
  return h(
    Dialog,
    {
      title: camera?.name ?? "Add a camera",
      verb: camera ? "Save" : "Add",
      action,
      labels: LABELS,
    },
    textField(LABELS.name, bind("name"), { required: true, maxLength: 100 }),
    textField(LABELS.location, bind("location"), {
      ...address,
      required: true,
      placeholder: "rtsp://user:password@host/path",
      hint: camera?.has_login && "Its user and password are stored, and not shown.",
    }),
    textField(LABELS.substream, bind("substream"), { ...address, placeholder: "None" }),
    moves && choiceField("Login", bind("keep_login"), LOGINS),
    choiceField(LABELS.analysis, bind("analysis"), CHOICES.analysis),
    choiceField(LABELS.record, bind("record"), CHOICES.record),
    choiceField(LABELS.sound, bind("sound"), CHOICES.sound),
    textField(LABELS.fingerprint, bind("fingerprint"), {
      spellcheck: false,
      placeholder: "SHA-256, only for a self-signed rtsps:// camera",
    }),
  );
}

/** @param {{camera: CameraStatus}} props */
export function RemoveDialog({ camera }) {
  /** @param {AbortSignal} signal */
  const action = (signal) => change("DELETE", "cameras", camera.id, undefined, signal);
  return h(
    Dialog,
    { title: `Remove ${camera.name}?`, verb: "Remove", action },
    h("p", null, "Its recordings and events stay until they expire, and its counts are kept."),
  );
}

/** @param {CameraStatus} camera */
export function overriddenLabels(camera) {
  return Object.keys(camera.overrides ?? {}).map((key) => LABELS[key] ?? key);
}

/** @param {string} key @param {unknown} value */
function fileValueText(key, value) {
  if (value === null) return "The job file has a different value";
  if (Array.isArray(value)) return `The job file has ${value.length}`;
  const text = CHOICES[key]?.find(([own]) => own === String(value))?.[1] ?? String(value);
  return text ? `The job file says “${text}”` : "The job file has none";
}

/** What the page has set in place of the job file, with a way back. @param {{id: string}} props */
export function OverridesDialog({ id }) {
  const camera = status().cameras.find((own) => own.id === id);
  const rows = Object.entries(camera?.overrides ?? {}).map(([key, value]) =>
    h(
      "div",
      { key, class: "row" },
      box("grow", h("strong", null, LABELS[key] ?? key), box("quiet", fileValueText(key, value))),
      h(ActionButton, {
        text: "Use the file’s",
        action: () => change("PATCH", "cameras", id, { [key]: null }),
      }),
    ),
  );
  /** @param {AbortSignal} signal */
  const action = (signal) => rows.length > 0 && change("DELETE", "changes", id, undefined, signal);
  return h(
    Dialog,
    { title: "Changed on this page", verb: "Use the file’s for all", action },
    rows.length > 0 ? rows : h("p", null, "Nothing overrides the job file."),
  );
}
