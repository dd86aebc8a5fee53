import { h } from "preact";
import { change } from "./api.js";
import { CameraDialog, overriddenLabels, OverridesDialog, RemoveDialog } from "./camera-dialogs.js";
import { ActionButton, box, button, openDialog } from "./controls.js";
import { testButton } from "./destinations.js";
import { capitalised, sizeText, timeText } from "./format.js";
import { lostContactText, troubleOf } from "./health.js";
import { useScrollPlace } from "./hooks.js";
import { mayChange, status, withQuery } from "./store.js";

const STORED_CHANGES = {
  removed: ["is in the job file, but was removed on this page.", "Bring it back"],
  replaced: ["in the job file is overridden by one added on this page.", "Use the file’s"],
  unmatched: ["has stored changes, but the job file has no such camera.", "Forget them"],
};

/** @param {string} title @param {string} value @param {string} detail @param {number} share */
function gauge(title, value, detail, share) {
  const bar = h("progress", { value: Number.isFinite(share) ? share : 0, "aria-label": title });
  return box(
    "panel gauge",
    box("quiet", title),
    h("strong", null, value),
    bar,
    box("quiet", detail),
  );
}

/** @param {Status} status */
function gaugesOf({ resources, storage, cameras }) {
  const {
    cpu_percent: cpu = 0,
    process_cpu_percent: ownCpu = 0,
    process_memory_bytes: memory = 0,
    memory_total_bytes: total = 0,
  } = resources;
  const room = Math.min(storage.quota_bytes || Infinity, storage.used_bytes + storage.free_bytes);
  const rate = cameras.reduce((sum, camera) => sum + camera.analyser.per_s, 0);
  const frames = cameras.reduce((sum, camera) => sum + (camera.substream ?? camera.stream).fps, 0);
  return [
    gauge(
      "Processor",
      `${cpu.toFixed(0)}%`,
      `Vidette uses ${(ownCpu / 100).toFixed(1)} cores`,
      cpu / 100,
    ),
    gauge("Memory", sizeText(memory), `of ${sizeText(total)}`, memory / total),
    gauge(
      "Recordings",
      sizeText(storage.used_bytes),
      storage.problem ? "The folder cannot be used" : `of ${sizeText(room)}`,
      storage.used_bytes / room,
    ),
    gauge(
      "Inferences",
      `${rate.toFixed(0)}/s`,
      `of ${frames.toFixed(0)} frames a second`,
      rate / frames,
    ),
  ];
}

/** @param {Child} first @param {Child} second */
const cell = (first, second) => box("", box("", first), box("quiet", second));

/** @param {CameraStatus} camera */
function factsOf(camera) {
  const { stream, recorder, analyser } = camera;
  const trouble = troubleOf(camera);
  const health = h("span", { class: trouble ? "warn" : "good" }, trouble || "Online");
  if (lostContactText()) return [cell(health, "")];
  const age =
    stream.frame_age_s === null
      ? "No frame yet"
      : `Last frame ${stream.frame_age_s.toFixed(1)} s ago`;
  const format = `${stream.width}×${stream.height} ${stream.codec}${stream.sound && `, ${stream.sound}`}`;
  const delay = analyser.delay_p99_ms ? `, P99 ${analyser.delay_p99_ms.toFixed(0)} ms` : "";
  return [
    cell(health, `${age}, ${stream.outages} outages`),
    cell(
      stream.codec ? format : "No stream",
      `${stream.fps.toFixed(1)} fps, ${(stream.bits_per_s / 1e6).toFixed(2)} Mbit/s`,
    ),
    cell(recorder.recording ? "Recording" : "Not recording", `${recorder.lost_frames} frames lost`),
    cell(
      `${capitalised(analyser.mode)} analysis`.replace("Off", "No"),
      `${analyser.per_s.toFixed(1)}/s${delay}`,
    ),
  ];
}

/** @param {CameraStatus} camera */
function cameraRow(camera) {
  const { id, name, stream } = camera;
  const overridden = overriddenLabels(camera);
  const review = button("Review", () => openDialog(h(OverridesDialog, { id })), { class: "link" });
  const link = h("a", { href: withQuery("#/camera", { id }) }, h("strong", null, name));
  return h(
    "div",
    { key: id, class: "camera-row" },
    box(
      "grow",
      box("facts", cell(link, stream.location), factsOf(camera)),
      overridden.length > 0 &&
        box("caution", `Overrides the job file: ${overridden.join(", ")}. `, mayChange() && review),
    ),
    mayChange() &&
      box(
        "row",
        button("Edit", () => openDialog(h(CameraDialog, { camera }))),
        button("Remove", () => openDialog(h(RemoveDialog, { camera }))),
      ),
  );
}

/** @param {Status["stored_changes"][0]} stored */
function storedChangeRow({ id, kind }) {
  const [what, text] = STORED_CHANGES[kind];
  return h(
    "div",
    { key: id, class: "row stored-change" },
    box("grow caution", `The camera “${id}” ${what}`),
    mayChange() && h(ActionButton, { text, action: () => change("DELETE", "changes", id) }),
  );
}

/** @param {Destination} destination */
function destinationRow(destination) {
  return h(
    "div",
    { key: destination.key, class: "row destination" },
    box("grow", destination.name),
    mayChange() && testButton(destination),
  );
}

/** @param {Status["notices"][0]} notice */
function noticeRow({ time_ms: timeMs, text, error }) {
  return h(
    "div",
    { key: `${timeMs} ${text}`, class: "notice" },
    h("time", { class: "quiet" }, timeText(timeMs)),
    box(error ? "problem" : "", text),
  );
}

export function SystemView() {
  const { cameras, stored_changes: stored, destinations, notices, version } = status();
  useScrollPlace(true);
  const add = button("Add a camera", () => openDialog(h(CameraDialog, { camera: undefined })), {
    class: "primary",
  });
  return box(
    "stack",
    !lostContactText() && box("gauges", gaugesOf(status())),
    box("row", h("h2", null, "Cameras"), box("row end", mayChange() && add)),
    box("panel rows", cameras.map(cameraRow)),
    box("panel rows", stored.map(storedChangeRow)),
    destinations.length > 0 && h("h2", null, "Destinations"),
    box("panel rows", destinations.map(destinationRow)),
    h("h2", null, "Messages"),
    box("panel rows", notices.map(noticeRow)),
    box("quiet", `Vidette ${version}`),
  );
}
