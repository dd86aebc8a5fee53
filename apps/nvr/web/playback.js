import { checked, get, nvr, request } from "./api.js";
import { codecs } from "./live.js";
import { Records } from "./records.js";

/** @import {Screen} from "./screen.js" */

const WINDOW_MS = 30_000;

/**
 * The recording from a time on, or from where it next begins. Null if there is no more.
 * @param {string} camera @param {number} timeMs @param {AbortSignal} signal
 */
async function load(camera, timeMs, signal) {
  const { spans } = await get("timeline", { camera, from: timeMs }, signal);
  const span = spans.find((/** @type {number[]} */ own) => own[1] > timeMs + 100);
  if (!span) return null;
  const from = Math.max(span[0], timeMs);
  const query = { camera, from, to: Math.min(from + WINDOW_MS, span[1]) };
  const clip = await checked(await request("clip", { ...query, codec: codecs }, { signal }));
  const [startMs, endMs] = ["Start", "End"].map((end) =>
    Number(clip.headers.get(`Clip-${end}-Ms`)),
  );
  const around = { camera, from: from - 3000, to: Math.min(endMs, from + 4 * WINDOW_MS) + 3000 };
  const lines = await (await checked(await request("records", around, { signal }))).text();
  const records = new Records();
  for (const line of lines.split("\n").slice(0, -1)) records.add(JSON.parse(line));
  return { from, startMs, endMs: Math.max(endMs, query.to), records, blob: await clip.blob() };
}

/**
 * Plays recordings, a short clip at a time, and returns when it has caught up with the present.
 * @param {Screen} screen @param {string} camera @param {number} timeMs @param {AbortSignal} signal
 */
export async function playRecordings(screen, camera, timeMs, signal) {
  const { video } = screen;
  for (let part = await load(camera, timeMs, signal); part; ) {
    signal.throwIfAborted();
    screen.records = part.records;
    screen.play(part.blob, part.startMs);
    video.currentTime = Math.max(part.from - part.startMs, 0) / 1000;
    video.play().catch(() => {});
    // What is still being recorded cannot be fetched ahead.
    const ahead = nvr.nowMs() - part.endMs > 5000 ? load(camera, part.endMs, signal) : null;
    ahead?.catch(() => {});
    await new Promise((resolve, reject) => {
      video.onended = resolve;
      video.onerror = () => reject(new Error("This browser cannot play the recording."));
      signal.onabort = () => reject(signal.reason);
    });
    if (nvr.nowMs() - part.endMs < 3000) return;
    part = await (ahead ?? load(camera, part.endMs, signal));
  }
}
