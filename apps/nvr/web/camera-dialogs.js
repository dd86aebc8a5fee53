import { changeCamera, get, nvr, withQuery } from "./api.js";
import { dialog, field, make, select } from "./dom.js";
import { inputTime, timeIn } from "./format.js";

/** @param {CameraStatus} [camera] */
function settingsForm(camera) {
  /** @param {string} placeholder */
  const address = (placeholder) =>
    make("input", { autocomplete: "off", spellcheck: false, placeholder });
  const name = make("input", { value: camera?.name ?? "", required: true, maxLength: 100 });
  const location = address(camera?.stream.location ?? "rtsp://user:password@host/path");
  location.required = !camera;
  const substream = address(camera?.substream?.location ?? "Optional");
  const analysis = select(
    [
      ["full", "Track every frame"],
      ["background", "Keyframes, unless it is being watched"],
      ["off", "None"],
    ],
    camera?.analysis,
  );
  const record = select(
    [
      ["true", "All the time"],
      ["false", "Never"],
    ],
    String(camera?.record),
  );
  const sound = select(
    [
      ["true", "On"],
      ["false", "Off"],
    ],
    String(camera?.sound),
  );
  const fingerprint = address("Only for a self-signed rtsps:// camera");
  fingerprint.value = camera?.fingerprint ?? "";
  return {
    fields: [
      field("Name", name),
      field("Address", location),
      field("Smaller stream to analyse", substream),
      field("Analysis", analysis),
      field("Recording", record),
      field("Sound", sound),
      field("Certificate fingerprint (SHA-256)", fingerprint),
    ],
    // The page never learns a password, so an address that is left empty stays as it is.
    read: () => ({
      name: name.value,
      location: location.value.trim() || undefined,
      substream: substream.value.trim() || undefined,
      analysis: analysis.value,
      record: record.value === "true",
      sound: sound.value === "true",
      fingerprint: fingerprint.value.trim(),
    }),
  };
}

export function addCamera() {
  const form = settingsForm();
  dialog("Add a camera", form.fields, "Add", () => {
    const settings = form.read();
    const stem =
      settings.name
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.join("-")
        .slice(0, 40) ?? "camera";
    let id = stem;
    for (let copy = 2; nvr.status?.cameras.some((camera) => camera.id === id); ++copy)
      id = `${stem}-${copy}`;
    return changeCamera("POST", id, { id, ...settings });
  });
}

/** @param {CameraStatus} camera */
export function editCamera(camera) {
  const form = settingsForm(camera);
  dialog(camera.name, form.fields, "Save", () => changeCamera("PATCH", camera.id, form.read()));
}

/** @param {CameraStatus} camera */
export function removeCamera(camera) {
  const text = make("p", {}, "Its recordings and events stay until they expire.");
  dialog(`Remove ${camera.name}?`, [text], "Remove", () => changeCamera("DELETE", camera.id));
}

/** @param {string} camera @param {number} aroundMs */
export function downloadClip(camera, aroundMs) {
  const endMs = Math.min(aroundMs + 15_000, nvr.nowMs());
  const [start, end] = [endMs - 30_000, endMs].map((timeMs) =>
    make("input", { type: "datetime-local", step: "1", required: true, value: inputTime(timeMs) }),
  );
  const format = select([
    ["mp4", "MP4"],
    ["mkv", "Matroska, exactly as recorded"],
  ]);
  dialog(
    "Download a clip",
    [field("From", start), field("To", end), field("Format", format)],
    "Download",
    async () => {
      const query = { camera, from: timeIn(start) ?? 0, to: timeIn(end) ?? 0 };
      // A download cannot say why it failed.
      if (query.to <= query.from || query.to - query.from > 3_600_000)
        throw new Error("A clip lasts from a second to an hour.");
      if ((await get("timeline", query)).spans.length === 0)
        throw new Error("Nothing was recorded then.");
      make("a", {
        download: "",
        href: withQuery("api/clip", { ...query, format: format.value }),
      }).click();
    },
  );
}
