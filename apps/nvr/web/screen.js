import { box, make } from "./dom.js";
import { Records } from "./records.js";

const COLOURS = ["#4cc2a7", "#f2b84b", "#6aa9ff", "#f2789f", "#b48cf2", "#9ad04f", "#ff9060"];

/** @param {string} label */
function colourOf(label) {
  if (label === "person") return COLOURS[0];
  const sum = [...label].reduce((total, letter) => total + letter.charCodeAt(0), 0);
  return COLOURS[1 + (sum % (COLOURS.length - 1))];
}

/**
 * @param {{lines: Shape[], zones: Shape[]}} site @param {CameraStatus} camera
 * @returns {Outline[]}
 */
export function outlinesOf(site, camera) {
  const { width, height } = camera.substream ?? camera.stream;
  return [...site.lines, ...site.zones].map((shape, index) => {
    const values = shape.points
      .split(",")
      .map((text, at) => parseFloat(text) / (text.includes("%") ? 100 : at % 2 ? height : width));
    /** @type {Point[]} */
    const points = [];
    for (let at = 0; at + 1 < values.length; at += 2) points.push([values[at], values[at + 1]]);
    return { shape, line: index < site.lines.length, points };
  });
}

/** A video, with boxes and outlines drawn over it. */
export class Screen {
  video = make("video", { muted: true, playsInline: true, disableRemotePlayback: true });
  canvas = make("canvas");
  message = box("message");
  element = box("screen", this.video, this.canvas, this.message);
  records = new Records();
  /** The time, since 1970, that the video's 0 stands for. */
  originMs = 0;
  /** @type {Outline[]} */
  outlines = [];
  showsHandles = false;
  #shownSeconds = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const sizes = new ResizeObserver(() => this.draw());
    sizes.observe(this.element);
    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_now, frame) => {
      this.#shownSeconds = frame.mediaTime;
      this.draw();
      this.video.requestVideoFrameCallback(onFrame);
    };
    this.video.requestVideoFrameCallback(onFrame);
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      this.play(null, 0);
    });
  }

  get timeMs() {
    return Math.round(this.originMs + 1000 * this.video.currentTime);
  }

  get objects() {
    return this.records.objectsAt(this.originMs + 1000 * this.#shownSeconds);
  }

  /** @param {Blob | MediaSource | null} source @param {number} originMs */
  play(source, originMs) {
    URL.revokeObjectURL(this.video.src);
    this.originMs = originMs;
    if (source) this.video.src = URL.createObjectURL(source);
    else this.video.removeAttribute("src");
    this.video.load();
  }

  /** Where the picture lies in the element. */
  get area() {
    const { clientWidth, clientHeight } = this.element;
    const shape = this.video.videoWidth / this.video.videoHeight || 16 / 9;
    const width = Math.min(clientWidth, clientHeight * shape);
    const height = width / shape;
    return { x: (clientWidth - width) / 2, y: (clientHeight - height) / 2, width, height };
  }

  /** @param {MouseEvent} event @returns {Point} */
  pointOf(event) {
    const { x, y, width, height } = this.area;
    const { left, top } = this.element.getBoundingClientRect();
    /** @param {number} value */
    const inside = (value) => Math.min(Math.max(value, 0), 1);
    return [inside((event.clientX - left - x) / width), inside((event.clientY - top - y) / height)];
  }

  draw() {
    const { canvas, area } = this;
    const width = Math.round(this.element.clientWidth * devicePixelRatio);
    const height = Math.round(this.element.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.reset();
    if (this.video.readyState < HTMLMediaElement.HAVE_METADATA) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(area.x, area.y);
    const large = area.width > 480;
    Object.assign(pen, {
      font: "600 11px system-ui",
      lineWidth: large ? 2 : 1.25,
      lineJoin: "round",
    });
    for (const outline of this.outlines) this.#drawOutline(pen, outline, large);
    for (const object of this.objects) {
      const [x, y] = [object.x * area.width, object.y * area.height];
      pen.strokeStyle = colourOf(object.label);
      pen.strokeRect(x, y, object.width * area.width, object.height * area.height);
      if (large) drawTag(pen, `${object.label} ${object.tracking_id ?? ""}`.trim(), x - 1, y);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {Outline} outline @param {boolean} large */
  #drawOutline(pen, { shape, line, points }, large) {
    const { width, height } = this.area;
    const corners = points.map(([x, y]) => [x * width, y * height]);
    Object.assign(pen, { strokeStyle: "#ffe27a", fillStyle: "#ffe27a26" });
    pen.beginPath();
    for (const [x, y] of corners) pen.lineTo(x, y);
    if (!line) pen.closePath();
    pen.fill();
    if (line && corners.length === 2) traceArrow(pen, corners[0], corners[1]);
    pen.stroke();
    pen.fillStyle = "#fff";
    for (const [x, y] of this.showsHandles ? corners : []) pen.fillRect(x - 4, y - 4, 8, 8);
    if (shape.name && (large || this.showsHandles))
      drawTag(pen, shape.name, corners[0][0], corners[0][1] - 4);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y */
function drawTag(pen, text, x, y) {
  const top = Math.max(y - 15, 0);
  pen.fillStyle = pen.strokeStyle;
  pen.fillRect(x, top, pen.measureText(text).width + 8, 15);
  pen.fillStyle = "#0b0e12";
  pen.fillText(text, x + 4, top + 11);
}

/**
 * Points the way that counts as "in".
 * @param {CanvasRenderingContext2D} pen @param {number[]} from @param {number[]} to
 */
function traceArrow(pen, from, to) {
  pen.save();
  pen.translate((from[0] + to[0]) / 2, (from[1] + to[1]) / 2);
  pen.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]));
  pen.moveTo(0, 0);
  pen.lineTo(0, -16);
  pen.moveTo(-5, -10);
  pen.lineTo(0, -16);
  pen.lineTo(5, -10);
  pen.restore();
}
