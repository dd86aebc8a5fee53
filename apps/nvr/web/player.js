import { get, isPassing, messageOf, request, sleep } from "./api.js";
import { lengthText } from "./format.js";
import { codecs, watch } from "./live.js";
import { Records } from "./records.js";
import { Screen } from "./screen.js";
import { cameraWith, nowMs, toast, withQuery } from "./store.js";

const PART_MS = 30_000;
/** What is this recent may not have reached the disk. */
const RECENT_MS = 3000;
/** A gap this short is not worth telling of. */
const UNNOTICED_MS = 1000;

/**
 * A short clip with its boxes, from a time on or from where the footage next begins.
 * @param {string} camera @param {number} timeMs @param {AbortSignal} signal
 */
async function loadPart(camera, timeMs, signal) {
  /** @type {{spans: Span[]}} */
  const { spans } = await get("timeline", { camera, from: timeMs }, signal);
  const span = spans.find(([, end]) => end > timeMs + 100);
  if (!span) return null;
  const from = Math.max(span[0], timeMs);
  const to = Math.min(from + PART_MS, span[1]);
  const clip = withQuery("api/clip", { camera, from, to, codec: codecs });
  const { blob, startMs, endMs } = await request(clip, { signal }, async (response) => ({
    blob: await response.blob(),
    startMs: Number(response.headers.get("Clip-Start-Ms")),
    endMs: Math.max(Number(response.headers.get("Clip-End-Ms")), to),
  }));
  const around = { camera, from: from - 3000, to: Math.min(endMs, from + 4 * PART_MS) + 3000 };
  const lines = await request(withQuery("api/records", around), { signal }, (own) => own.text());
  const records = new Records();
  for (const line of lines.split("\n").slice(0, -1)) records.add(JSON.parse(line));
  return { from, startMs, endMs, records, blob };
}

/** Shows one camera, live or at a time. It never shows another time than it says. */
export class Player {
  screen = new Screen();
  paused = false;
  /** The footage around a time that has none. @type {{before?: Span, after?: Span} | null} */
  gap = null;
  /** Why a recording is not playing. */
  problem = "";
  /** Where it is, or is about to be. Null while it is live. @type {number | null} */
  #timeMs = null;
  /** The video has a recording of that time. */
  #loaded = false;
  #switching = new AbortController();
  #camera;

  /** @param {string} camera */
  constructor(camera) {
    this.#camera = camera;
    this.screen.labelled = true;
  }

  get live() {
    return this.#timeMs === null;
  }

  get loading() {
    return !this.live && !this.gap && !this.problem && !this.screen.hasPicture;
  }

  get timeMs() {
    const { screen } = this;
    if (this.#loaded && screen.hasPicture && !screen.video.seeking) this.#timeMs = screen.timeMs;
    return this.#timeMs ?? nowMs();
  }

  /** @param {boolean} muted */
  mute(muted) {
    this.screen.video.muted = this.screen.audio.muted = muted;
  }

  /** @param {number} speed Of recordings. */
  setSpeed(speed) {
    const { video } = this.screen;
    video.defaultPlaybackRate = speed;
    if (!this.live) video.playbackRate = speed;
  }

  stop() {
    this.#switching.abort();
  }

  goLive() {
    const signal = this.#switchTo(null);
    this.paused = false;
    this.screen.play(null, 0);
    watch(new Map([[this.#camera, this.screen]]), true, signal);
  }

  /** @param {number} timeMs @param {number} [eventMs] Footage must have this, if not the first. */
  seek(timeMs, eventMs = timeMs) {
    this.#goTo(timeMs, (spans) => {
      const span = spans.find(([, end]) => end > eventMs);
      return span && span[0] < eventMs + UNNOTICED_MS ? Math.max(timeMs, span[0]) : undefined;
    });
  }

  /** Moves through the footage, over any gap. @param {number} byMs */
  step(byMs) {
    const [fromMs, timeMs] = [this.timeMs, Math.min(this.timeMs + byMs, nowMs())];
    if (this.live && byMs > 0) return;
    this.#goTo(timeMs, (spans) => {
      const after = spans.find(([, end]) => end > timeMs + 100);
      if (after && after[0] <= timeMs) return timeMs;
      const before = spans.findLast(([start]) => start <= timeMs);
      if (byMs < 0 && !before) return after && after[0] <= fromMs + 100 ? after[0] : undefined;
      const reached = byMs < 0 && before ? Math.max(before[1] + byMs / 2, before[0]) : after?.[0];
      if (reached && before) this.#tellOfGap((after?.[0] ?? fromMs) - before[1]);
      return reached;
    });
  }

  togglePause() {
    const { screen } = this;
    this.paused = !this.paused;
    if (this.live) {
      // The frame stays, since the camera may not be recorded.
      if (screen.hasPicture) this.#switchTo(screen.timeMs);
      else this.seek(nowMs());
    } else if (!this.paused && !this.#loaded) {
      this.seek(this.timeMs);
    } else {
      this.#applyPause();
    }
  }

  #applyPause() {
    const { video } = this.screen;
    if (this.paused) video.pause();
    else video.play().catch((error) => (this.paused ||= error.name === "NotAllowedError"));
  }

  /** @param {number} gapMs */
  #tellOfGap(gapMs) {
    if (gapMs > UNNOTICED_MS) toast(`Skipped ${lengthText(gapMs)} that were not recorded`);
  }

  /** @param {number | null} timeMs */
  #switchTo(timeMs) {
    this.#switching.abort();
    this.#switching = new AbortController();
    Object.assign(this, { gap: null, problem: "" });
    this.#timeMs = timeMs;
    this.#loaded = false;
    this.screen.video.pause();
    this.screen.audio.pause();
    return this.#switching.signal;
  }

  /** @param {number} timeMs @param {(spans: Span[]) => number | undefined} choose */
  async #goTo(timeMs, choose) {
    const signal = this.#switchTo(timeMs);
    this.screen.play(null, 0);
    const footage = async () =>
      /** @type {Span[]} */ (
        (await this.#persist(() => get("timeline", { camera: this.#camera }, signal), signal)).spans
      );
    try {
      const startMs = choose(await footage());
      const endMs = startMs === undefined ? timeMs : await this.#playFrom(startMs, signal);
      const caughtUp = Math.abs(nowMs() - endMs) < RECENT_MS;
      if (caughtUp && !this.paused && cameraWith(this.#camera)?.stream.online) return this.goLive();
      const spans = await footage();
      this.#switchTo(endMs);
      this.screen.play(null, 0);
      this.gap = {
        before: spans.findLast(([start]) => start <= endMs),
        after: spans.find(([start]) => start > endMs),
      };
    } catch (error) {
      if (signal.aborted) return;
      this.#switchTo(this.timeMs);
      this.problem = `Cannot play this: ${messageOf(error)}`;
    }
  }

  /**
   * Waits out a cut of the network.
   * @template T @param {() => Promise<T>} load @param {AbortSignal} signal
   */
  async #persist(load, signal) {
    for (;;) {
      try {
        const loaded = await load();
        signal.throwIfAborted();
        this.problem = "";
        return loaded;
      } catch (error) {
        if (signal.aborted || !isPassing(error)) throw error;
        this.problem = `${messageOf(error)}. It will go on from here.`;
        await sleep(1500);
      }
    }
  }

  /**
   * Returns the time that it reached, when there is no more or it has caught up with the present.
   * @param {number} timeMs @param {AbortSignal} signal
   */
  async #playFrom(timeMs, signal) {
    const { screen } = this;
    const { video } = screen;
    const load = () => loadPart(this.#camera, timeMs, signal);
    /** @type {ReturnType<typeof load> | null} */
    let ahead = null;
    for (;;) {
      const part = (await ahead) ?? (await this.#persist(load, signal));
      signal.throwIfAborted();
      if (!part) return timeMs;
      this.#tellOfGap(part.from - timeMs);
      screen.records = part.records;
      screen.play(part.blob, part.startMs);
      video.currentTime = Math.max(part.from - part.startMs, 0) / 1000;
      this.#timeMs = part.from;
      this.#loaded = true;
      this.#applyPause();
      timeMs = part.endMs;
      // What is still being recorded cannot be fetched ahead.
      ahead = nowMs() - timeMs > 5000 ? load().catch(() => null) : null;
      await new Promise((resolve, reject) => {
        video.addEventListener("ended", resolve, { once: true, signal });
        video.onerror = () => reject(new Error("this browser cannot decode the recording"));
        signal.onabort = () => reject(signal.reason);
      });
      this.#timeMs = timeMs;
      this.#loaded = false;
      if (nowMs() - timeMs < RECENT_MS - 500) return timeMs;
    }
  }
}
