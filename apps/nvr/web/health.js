// What may truthfully be said of a camera now.

import { lengthText, timeText } from "./format.js";
import { state } from "./store.js";

/** @import {Screen} from "./screen.js" */

/** Empty while the status is fresh. */
export function lostContactText() {
  return state.contact === "ok" ? "" : `Stale: no contact since ${timeText(state.heardMs)}`;
}

/** @param {CameraStatus} camera */
const patienceMs = (camera) => 1000 * Math.max(5, 3 * camera.poll);

/** @param {CameraStatus} camera @param {StreamStatus} stream */
function outageOf(camera, stream) {
  const own = stream === camera.stream;
  if (stream.reason === "connecting" && !stream.online)
    return own ? "Connecting" : "Substream connecting";
  if (!stream.online) return `${own ? "Offline" : "Substream offline"}: ${stream.reason}`;
  const ageMs = 1000 * (stream.frame_age_s ?? 0);
  if (ageMs <= patienceMs(camera)) return "";
  return `No ${own ? "" : "substream "}frame for ${lengthText(ageMs)}`;
}

/** What is wrong with a camera, if anything. @param {CameraStatus} camera */
export function troubleOf(camera) {
  const { stream, substream, recorder, analysis, analyser } = camera;
  return (
    lostContactText() ||
    outageOf(camera, stream) ||
    (recorder.problem && `Not recording: ${recorder.problem}`) ||
    (substream && outageOf(camera, substream)) ||
    (analysis !== "off" && analyser.mode === "off" ? "Not being analysed" : "")
  );
}

/**
 * Why a live picture is not the present, if it is not.
 * @param {CameraStatus} camera @param {StreamStatus} stream @param {Screen} screen
 */
export function stalenessOf(camera, stream, screen) {
  const known = lostContactText() || outageOf(camera, stream) || screen.problem;
  if (known) return known;
  if (screen.idleMs === Infinity) return "Waiting for video";
  return screen.idleMs > patienceMs(camera) ? `Stale for ${lengthText(screen.idleMs)}` : "";
}
