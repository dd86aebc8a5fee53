import { h } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Overlay } from "./overlay.js";
import { Records } from "./records.js";

/** @param {HTMLMediaElement} element @param {Blob | MediaSource | null} source */
export function setSource(element, source) {
  URL.revokeObjectURL(element.src);
  if (source) element.src = URL.createObjectURL(source);
  else element.removeAttribute("src");
  element.load();
}

/** A video, with boxes and outlines drawn over it. It works frame by frame, apart from the store. */
export class Screen {
  video = document.createElement("video");
  /** Live sound, which is a stream of its own. */
  audio = document.createElement("audio");
  canvas = document.createElement("canvas");
  records = new Records();
  /** The time, since 1970, that the video's 0 stands for. */
  originMs = 0;
  /** Why live video cannot be played. */
  problem = "";
  /** @type {Outline[]} */
  outlines = [];
  /** Those that are being edited. @type {Outline[]} */
  drafts = [];
  /** What a line or a zone has counted, by its name. @type {Map<string, string>} */
  totals = new Map();
  /** The event whose object stands out. @type {StoredEvent | undefined} */
  marked;
  /** Whether names are drawn however small it is. */
  labelled = false;
  #shownSeconds = 0;
  #advancedMs = -Infinity;

  constructor() {
    const { video } = this;
    Object.assign(video, { muted: true, playsInline: true, disableRemotePlayback: true });
    video.disablePictureInPicture = true; // Firefox's button for it would take clicks.
    Object.assign(this.audio, { muted: true, disableRemotePlayback: true });
    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_now, frame) => {
      this.#shownSeconds = frame.mediaTime;
      this.draw();
      video.requestVideoFrameCallback(onFrame);
    };
    video.requestVideoFrameCallback(onFrame);
    // Not every browser reports the frame that a paused video has gone to.
    video.onseeked = () => {
      this.#shownSeconds = video.currentTime;
      this.draw();
    };
    let lastSeconds = 0;
    video.ontimeupdate = () => {
      if (this.hasPicture && video.currentTime !== lastSeconds)
        this.#advancedMs = performance.now();
      lastSeconds = video.currentTime;
    };
  }

  get hasPicture() {
    return this.video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA;
  }

  /** Since the picture last moved on. Infinity if it never has. */
  get idleMs() {
    return performance.now() - this.#advancedMs;
  }

  get timeMs() {
    return Math.round(this.originMs + 1000 * this.video.currentTime);
  }

  get objects() {
    return this.records.objectsAt(this.originMs + 1000 * this.#shownSeconds);
  }

  /** @param {Blob | MediaSource | null} source @param {number} originMs */
  play(source, originMs) {
    this.originMs = originMs;
    this.#shownSeconds = 0;
    if (!source) this.#advancedMs = -Infinity;
    setSource(this.video, source);
    this.draw();
  }

  /** Where the picture lies in the canvas. */
  get area() {
    const { clientWidth, clientHeight } = this.canvas;
    const shape = this.video.videoWidth / this.video.videoHeight || 16 / 9;
    const width = Math.min(clientWidth, clientHeight * shape);
    const height = width / shape;
    return { x: (clientWidth - width) / 2, y: (clientHeight - height) / 2, width, height };
  }

  /** @param {MouseEvent} event @returns {Point} */
  pointOf(event) {
    const { x, y, width, height } = this.area;
    const { left, top } = this.canvas.getBoundingClientRect();
    /** @param {number} value */
    const inside = (value) => Math.min(Math.max(value, 0), 1);
    return [inside((event.clientX - left - x) / width), inside((event.clientY - top - y) / height)];
  }

  draw() {
    const { canvas, area } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.reset();
    if (this.video.readyState < HTMLMediaElement.HAVE_METADATA) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(area.x, area.y);
    const overlay = new Overlay(pen, area, this.labelled || undefined);
    for (const outline of this.outlines) overlay.drawOutline(outline, false);
    for (const draft of this.drafts) overlay.drawOutline(draft, true);
    const { objects } = this;
    const marked = this.#markedAmong(objects);
    for (const object of objects) if (object !== marked) overlay.drawObject(object, false);
    if (marked) overlay.drawObject(marked, true);
    for (const outline of this.outlines) {
      const { name } = outline.shape;
      overlay.nameOutline(outline, [name, this.totals.get(name)].filter(Boolean).join(": "));
    }
    for (const draft of this.drafts) overlay.nameOutline(draft, draft.shape.name);
  }

  /** @param {FoundObject[]} objects @returns {FoundObject | undefined} */
  #markedAmong(objects) {
    const event = this.marked;
    if (!event) return undefined;
    const apartMs = Math.abs(this.timeMs - event.time_ms);
    // Ids start again with the analysis, so one holds only for a while.
    const id = apartMs < 15_000 ? event.tracking_id : undefined;
    const tracked = objects.find((object) => id !== undefined && object.tracking_id === id);
    if (tracked || !event.box || apartMs > 1000) return tracked;
    const [x, y, width, height] = event.box;
    return { label: event.class, x, y, width, height };
  }
}

/** @param {{screen: Screen}} props */
export function Picture({ screen }) {
  const element = useRef(/** @type {HTMLDivElement | null} */ (null));
  useLayoutEffect(() => {
    element.current?.replaceChildren(screen.video, screen.audio, screen.canvas);
    const sizes = new ResizeObserver(() => screen.draw());
    sizes.observe(screen.canvas);
    return () => {
      sizes.disconnect();
      screen.play(null, 0);
      setSource(screen.audio, null);
    };
  }, [screen]);
  // While it plays, each frame does this.
  useLayoutEffect(() => {
    if (screen.video.paused || screen.idleMs > 300) screen.draw();
  });
  return h("div", { class: "picture", ref: element });
}
