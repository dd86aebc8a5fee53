import { withQuery } from "./api.js";
import { addCamera, editCamera, removeCamera } from "./camera-dialogs.js";
import { box, button, make } from "./dom.js";
import { capitalised, sizeText, timeText, troubleOf } from "./format.js";

/** @param {string} title @param {string} value @param {string} detail @param {number} share */
function gauge(title, value, detail, share) {
  const bar = make("progress", { value: Number.isFinite(share) ? share : 0, ariaLabel: title });
  return box(
    "panel gauge",
    box("quiet", title),
    make("strong", {}, value),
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

/** @param {CameraStatus} camera */
function factsOf(camera) {
  const { stream, recorder, analyser } = camera;
  const trouble = troubleOf(camera);
  const age =
    stream.frame_age_s === null
      ? "No frame yet"
      : `Last frame ${stream.frame_age_s.toFixed(1)} s ago`;
  const format = `${stream.width}×${stream.height} ${stream.codec}${stream.sound && `, ${stream.sound}`}`;
  const delay = analyser.delay_p99_ms ? `, P99 ${analyser.delay_p99_ms.toFixed(0)} ms` : "";
  /** @param {Node | string} first @param {string} second */
  const cell = (first, second) => box("", box("", first), box("quiet", second));
  return [
    cell(
      make(
        "a",
        { href: withQuery("#/camera", { id: camera.id }) },
        make("strong", {}, camera.name),
      ),
      stream.location,
    ),
    cell(
      make("span", { className: trouble ? "warn" : "good" }, trouble || "Online"),
      `${age}, ${stream.outages} outages`,
    ),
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

/** Its buttons outlast the updates, so that one does not take a click or the focus away. */
class CameraRow {
  #facts = box("facts");

  /** @param {CameraStatus} camera */
  constructor(camera) {
    this.camera = camera;
    const buttons = box(
      "row",
      button("Edit", () => editCamera(this.camera)),
      button("Remove", () => removeCamera(this.camera)),
    );
    this.element = box("camera-row", this.#facts, buttons);
  }

  /** @param {CameraStatus} camera */
  update(camera) {
    this.camera = camera;
    this.#facts.replaceChildren(...factsOf(camera));
  }
}

/** @returns {View} */
export function systemView() {
  const gauges = box("gauges");
  const list = box("panel rows");
  const notices = box("panel rows");
  const version = box("quiet");
  /** @type {Map<string, CameraRow>} */
  const rows = new Map();
  const heading = box(
    "row",
    make("h2", {}, "Cameras"),
    box("row end", button("Add a camera", addCamera, "primary")),
  );
  return {
    element: box("stack", gauges, heading, list, make("h2", {}, "Messages"), notices, version),
    update(status) {
      gauges.replaceChildren(...gaugesOf(status));
      for (const [id, row] of rows) {
        if (status.cameras.some((camera) => camera.id === id)) continue;
        row.element.remove();
        rows.delete(id);
      }
      for (const camera of status.cameras) {
        const row = rows.get(camera.id) ?? new CameraRow(camera);
        if (!rows.has(camera.id)) list.append(row.element);
        rows.set(camera.id, row);
        row.update(camera);
      }
      notices.replaceChildren(
        ...status.notices.map((notice) =>
          box(
            "notice",
            make("time", { className: "quiet" }, timeText(notice.time_ms)),
            box(notice.error ? "problem" : "", notice.text),
          ),
        ),
      );
      version.textContent = `Vidette ${status.version}`;
    },
  };
}
