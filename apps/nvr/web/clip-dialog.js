import { h } from "preact";
import { get } from "./api.js";
import { choiceField, Dialog, textField } from "./controls.js";
import { inputTime, timeZone } from "./format.js";
import { useDraft } from "./hooks.js";
import { nowMs, withQuery } from "./store.js";

const FORMATS = [
  ["mp4", "MP4"],
  ["mkv", "Matroska, exactly as recorded"],
];

/** @param {{camera: string, aroundMs: number}} props */
export function ClipDialog({ camera, aroundMs }) {
  const { draft, bind } = useDraft(() => {
    const endMs = Math.min(aroundMs + 15_000, nowMs());
    return { from: inputTime(endMs - 30_000), to: inputTime(endMs), format: "mp4" };
  });
  /** @param {AbortSignal} signal */
  const action = async (signal) => {
    const [from, to] = [draft.from, draft.to].map((text) => new Date(text).getTime());
    // A download cannot say why it failed.
    if (!(to > from && to - from <= 3_600_000))
      throw new Error("A clip lasts from a second to an hour.");
    if ((await get("timeline", { camera, from, to }, signal)).spans.length === 0)
      throw new Error("Nothing was recorded then.");
    const href = withQuery("api/clip", { camera, from, to, format: draft.format, tz: timeZone });
    Object.assign(document.createElement("a"), { download: "", href }).click();
  };
  const time = { type: "datetime-local", step: 1, required: true };
  return h(
    Dialog,
    { title: "Download a clip", verb: "Download", action },
    textField("From", bind("from"), time),
    textField("To", bind("to"), time),
    choiceField("Format", bind("format"), FORMATS),
  );
}
