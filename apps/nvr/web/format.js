/** With the date, unless it is today's. @param {number} timeMs */
export function timeText(timeMs) {
  const date = new Date(timeMs);
  const day = date.toLocaleDateString([], { month: "short", day: "numeric" });
  const today = date.toDateString() === new Date().toDateString();
  return (today ? "" : `${day}, `) + date.toLocaleTimeString([], { hourCycle: "h23" });
}

/** For an input of the type datetime-local. @param {number} timeMs */
export function inputTime(timeMs) {
  const offsetMs = new Date(timeMs).getTimezoneOffset() * 60_000;
  return new Date(timeMs - offsetMs).toISOString().slice(0, 19);
}

/** @param {HTMLInputElement} input */
export function timeIn(input) {
  return input.value ? new Date(input.value).getTime() : undefined;
}

/** @param {number} bytes */
export function sizeText(bytes) {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 2), 4);
  const count = bytes / 1000 ** power;
  return `${count.toFixed(count < 10 ? 1 : 0)} ${["MB", "GB", "TB"][power - 2]}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What is wrong with a camera, if anything. @param {CameraStatus} camera */
export function troubleOf({ stream, substream, recorder, analysis, analyser }) {
  if (!stream.online)
    return stream.reason === "connecting" ? "Connecting" : `Offline: ${stream.reason}`;
  if ((stream.frame_age_s ?? 0) > 3) return `No frame for ${stream.frame_age_s?.toFixed(0)} s`;
  if (recorder.problem) return `Not recording: ${recorder.problem}`;
  if (substream && !substream.online) return `Substream offline: ${substream.reason}`;
  return analysis !== "off" && analyser.mode === "off" ? "Not being analysed" : "";
}
