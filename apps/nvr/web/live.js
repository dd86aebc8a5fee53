import { ApiError, request, sleep } from "./api.js";
import { Records } from "./records.js";
import { setSource } from "./screen.js";
import { update, withQuery } from "./store.js";

/** @import {Screen} from "./screen.js" */

const Source = typeof ManagedMediaSource === "undefined" ? MediaSource : ManagedMediaSource;
/** @type {Record<string, string>} */
const TYPES = {
  h264: 'video/mp4; codecs="avc1.640028"',
  h265: 'video/mp4; codecs="hvc1.1.6.L120.B0"',
  av1: 'video/mp4; codecs="av01.0.08M.08"',
  aac: 'audio/mp4; codecs="mp4a.40.2"',
};
const KEEP_SECONDS = 30;

/** The NVR converts any other. */
export const codecs = ["h264", "h265", "av1"].filter((own) => Source.isTypeSupported(TYPES[own]));

/** Buffers one run of fragments. */
class Feed {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #waiting = [];
  /** @type {SourceBuffer | undefined} */
  #buffer;
  source = new Source();

  /**
   * @param {HTMLMediaElement} element @param {string} codec @param {AbortSignal} signal
   * @param {(start: number, end: number) => void} keepUp Gets the newest unbroken stretch.
   */
  constructor(element, codec, signal, keepUp) {
    this.element = element;
    this.signal = signal;
    this.keepUp = keepUp;
    this.source.onsourceopen = () => {
      this.#buffer = this.source.addSourceBuffer(TYPES[codec]);
      this.#buffer.onupdateend = () => this.#feed();
      this.#feed();
    };
  }

  /** False if it is stuck. @param {Uint8Array<ArrayBuffer>} bytes */
  append(bytes) {
    if (this.element.error || this.#waiting.length > 600) return false;
    this.#waiting.push(bytes);
    this.#feed();
    return true;
  }

  #feed() {
    const buffer = this.#buffer;
    if (!buffer || buffer.updating || this.source.readyState !== "open") return;
    if (this.element.error || this.signal.aborted) return;
    const { buffered } = buffer;
    if (buffered.length > 0) {
      const end = buffered.end(buffered.length - 1);
      this.keepUp(buffered.start(buffered.length - 1), end);
      if (end - buffered.start(0) > 2 * KEEP_SECONDS) return buffer.remove(0, end - KEEP_SECONDS);
    }
    const bytes = this.#waiting.shift();
    if (bytes) buffer.appendBuffer(bytes);
  }
}

/**
 * Plays video a little behind the newest. It waits for its boxes, if they are not far behind.
 * @param {Screen} screen @param {LiveHeader} header @param {AbortSignal} signal
 */
function feedVideo(screen, header, signal) {
  const { video } = screen;
  let delaySeconds = 0.6;
  const feed = new Feed(video, header.codec, signal, (start, end) => {
    const lag = end - (screen.records.latestMs - header.origin_ms) / 1000;
    const wanted = lag < 2 ? Math.max(lag + 0.3, 0.5) : 0.5;
    delaySeconds += (wanted - delaySeconds) * (wanted > delaySeconds ? 0.3 : 0.02);
    const late = end - delaySeconds - video.currentTime;
    if (!video.seeking && (late > 2 || video.currentTime < start))
      video.currentTime = Math.max(end - delaySeconds, start);
    video.playbackRate = late > 0.3 ? 1.1 : late < -0.2 ? 0.9 : 1;
    if (video.paused) video.play().catch(() => {});
  });
  screen.problem = "";
  screen.play(feed.source, header.origin_ms);
  video.addEventListener("playing", () => setTimeout(() => update(), 400), { once: true, signal });
  return feed;
}

/**
 * Plays sound at the video's time.
 * @param {Screen} screen @param {LiveHeader} header @param {AbortSignal} signal
 */
function feedSound(screen, header, signal) {
  const { audio, video } = screen;
  const feed = new Feed(audio, header.codec, signal, (start, end) => {
    const wanted = (screen.timeMs - header.origin_ms) / 1000;
    if (audio.muted || video.paused || wanted < start || wanted > end) return audio.pause();
    const late = wanted - audio.currentTime;
    if (!audio.seeking && Math.abs(late) > 0.4) audio.currentTime = wanted;
    audio.playbackRate = late > 0.1 ? 1.1 : late < -0.1 ? 0.9 : 1;
    if (audio.paused) audio.play().catch(() => {});
  });
  setSource(audio, feed.source);
  return feed;
}

/**
 * @param {Response} response
 * @returns {AsyncGenerator<[LiveHeader, Uint8Array<ArrayBuffer>]>}
 */
async function* messagesIn(response) {
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
  let bytes = new Uint8Array();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const rest = bytes;
    bytes = new Uint8Array(rest.length + part.value.length);
    bytes.set(rest);
    bytes.set(part.value, rest.length);
    while (bytes.length >= 8) {
      const lengths = new DataView(bytes.buffer, bytes.byteOffset);
      const middle = 8 + lengths.getUint32(0);
      const end = middle + lengths.getUint32(4);
      if (bytes.length < end) break;
      yield [
        JSON.parse(new TextDecoder().decode(bytes.subarray(8, middle))),
        bytes.subarray(middle, end),
      ];
      bytes = bytes.subarray(end);
    }
  }
}

/**
 * Shows one connection's messages, until it fails or falls silent, or the page is hidden.
 * @param {Map<string, Screen>} screens @param {Query} query @param {AbortSignal} leaving
 */
async function connect(screens, query, leaving) {
  const ending = new AbortController();
  const signal = AbortSignal.any([leaving, ending.signal]);
  /** @type {Map<string, Feed>} */
  const feeds = new Map();
  let silence = setTimeout(() => ending.abort(), 15_000);
  try {
    await request(withQuery("api/live", query), { signal }, async (response) => {
      for await (const [header, payload] of messagesIn(response)) {
        if (document.hidden || signal.aborted) return;
        const { kind, camera } = header;
        const screen = screens.get(camera);
        if (!screen) {
          clearTimeout(silence);
          silence = setTimeout(() => ending.abort(), 15_000);
        } else if (kind === "record") {
          screen.records.add(JSON.parse(new TextDecoder().decode(payload)), 1000 * KEEP_SECONDS);
        } else if (kind === "error") {
          screen.problem = `Cannot be shown: ${header.error}`;
        } else if (kind === "video" || kind === "sound") {
          if (header.header)
            feeds.set(
              kind + camera,
              (kind === "video" ? feedVideo : feedSound)(screen, header, signal),
            );
          // Sound that a browser cannot play is no reason to start the video again.
          if (!feeds.get(kind + camera)?.append(payload) && kind === "video") return;
        }
      }
    });
  } catch (error) {
    // The status tells of a lost contact.
    if (error instanceof ApiError && error.status !== 0)
      for (const screen of screens.values()) screen.problem = `Cannot be shown: ${error.message}`;
  } finally {
    clearTimeout(silence);
    ending.abort();
  }
}

/**
 * Shows cameras until the signal, and connects again whenever it must. A hidden page gets nothing.
 * @param {Map<string, Screen>} screens @param {boolean} alone @param {AbortSignal} signal
 */
export async function watch(screens, alone, signal) {
  const sound = alone && Source.isTypeSupported(TYPES.aac) ? 1 : undefined;
  const query = { camera: [...screens.keys()], codec: codecs, focus: alone ? 1 : undefined, sound };
  for (const screen of screens.values()) {
    screen.records = new Records();
    screen.problem = codecs.length > 0 ? "" : "This browser cannot play H.264";
  }
  for (; codecs.length > 0 && !signal.aborted; await sleep(1000)) {
    if (!document.hidden) await connect(screens, query, signal);
  }
}
