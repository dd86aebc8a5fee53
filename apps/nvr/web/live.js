import { checked, request } from "./api.js";
import { repeat, toast } from "./dom.js";
import { Records } from "./records.js";

/** @import {Screen} from "./screen.js" */

const Source = typeof ManagedMediaSource === "undefined" ? MediaSource : ManagedMediaSource;
/** @type {Record<string, string>} */
const TYPES = {
  h264: 'video/mp4; codecs="avc1.640028"',
  h265: 'video/mp4; codecs="hvc1.1.6.L120.B0"',
  av1: 'video/mp4; codecs="av01.0.08M.08"',
};
const KEEP_SECONDS = 30;

/** The NVR converts any other. */
export const codecs = Object.keys(TYPES).filter((codec) => Source.isTypeSupported(TYPES[codec]));

/** Plays one run of fragments, a little behind the newest. */
class LivePlayer {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #waiting = [];
  /** @type {SourceBuffer | undefined} */
  #buffer;
  #source = new Source();
  #screen;
  #delaySeconds = 0.6;

  /** @param {Screen} screen @param {LiveHeader} header */
  constructor(screen, header) {
    this.#screen = screen;
    this.#source.onsourceopen = () => {
      this.#buffer = this.#source.addSourceBuffer(TYPES[header.codec]);
      this.#buffer.onupdateend = () => this.#feed();
      this.#feed();
    };
    screen.play(this.#source, header.origin_ms);
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  append(bytes) {
    if (this.#screen.video.error || this.#waiting.length > 600)
      throw new Error("the video is stuck");
    this.#waiting.push(bytes);
    this.#feed();
  }

  #feed() {
    const buffer = this.#buffer;
    if (!buffer || buffer.updating || this.#source.readyState !== "open") return;
    const { buffered } = buffer;
    if (buffered.length > 0) {
      const end = buffered.end(buffered.length - 1);
      this.#keepUp(buffered.start(buffered.length - 1), end);
      if (end - buffered.start(0) > 2 * KEEP_SECONDS) return buffer.remove(0, end - KEEP_SECONDS);
    }
    const bytes = this.#waiting.shift();
    if (bytes) buffer.appendBuffer(bytes);
  }

  /** The video waits for its boxes, if they are not far behind. @param {number} start @param {number} end */
  #keepUp(start, end) {
    const { video, records, originMs } = this.#screen;
    const lag = end - (records.latestMs - originMs) / 1000;
    const wanted = lag < 2 ? Math.max(lag + 0.3, 0.5) : 0.5;
    this.#delaySeconds +=
      (wanted - this.#delaySeconds) * (wanted > this.#delaySeconds ? 0.3 : 0.02);
    const late = end - this.#delaySeconds - video.currentTime;
    if (!video.seeking && (late > 2 || video.currentTime < start))
      video.currentTime = Math.max(end - this.#delaySeconds, start);
    video.playbackRate = late > 0.3 ? 1.1 : late < -0.2 ? 0.9 : 1;
    if (video.paused) video.play().catch(() => {});
  }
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
 * Shows cameras until the signal, and connects again whenever it must. A hidden page gets nothing.
 * @param {Map<string, Screen>} screens @param {boolean} focus @param {AbortSignal} signal
 */
export function watch(screens, focus, signal) {
  const query = { camera: [...screens.keys()], codec: codecs, focus: focus ? 1 : undefined };
  if (codecs.length === 0) throw new Error("This browser cannot play H.264.");
  for (const screen of screens.values()) screen.records = new Records();
  const connect = async () => {
    if (document.hidden) return;
    const ending = new AbortController();
    /** @type {Map<string, LivePlayer>} */
    const players = new Map();
    let silence = 0;
    try {
      const response = await request("live", query, {
        signal: AbortSignal.any([signal, ending.signal]),
      });
      for await (const [header, payload] of messagesIn(await checked(response))) {
        if (document.hidden || signal.aborted) return;
        const screen = screens.get(header.camera);
        if (!screen) {
          clearTimeout(silence);
          silence = setTimeout(() => ending.abort(), 15_000);
        } else if (header.kind === "record") {
          screen.records.add(JSON.parse(new TextDecoder().decode(payload)), 1000 * KEEP_SECONDS);
        } else if (header.kind === "video") {
          if (header.header) players.set(header.camera, new LivePlayer(screen, header));
          players.get(header.camera)?.append(payload);
        } else if (header.kind === "error") {
          toast(`${header.camera}: ${header.error}`, true);
        }
      }
    } finally {
      ending.abort();
    }
  };
  repeat(connect, signal, 1000);
}
