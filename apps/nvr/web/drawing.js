import { notePoints } from "./outlines.js";

/** @import {Screen} from "./screen.js" */

const REACH_PIXELS = 14;
export const KIND_NAMES = {
  line: "line",
  zone: "zone",
  ignore: "ignored area",
  ground: "ground point",
};
const LEAST_POINTS = { line: 2, zone: 3, ignore: 3, ground: 1 };

/** Lets the pointer draw outlines, by clicks or by dragging, and move their corners. */
export class Drawing {
  /** The one that is being drawn. @type {Outline | null} */
  current = null;
  /** @type {Point | undefined} */
  #pressed;
  /** @type {Point | undefined} */
  #pointer;
  /** @type {{outline: Outline, corner: Point} | undefined} */
  #held;
  #screen;
  #onChange;

  /** @param {Screen} screen @param {Outline[]} outlines @param {() => void} onChange */
  constructor(screen, outlines, onChange) {
    this.#screen = screen;
    this.outlines = outlines;
    this.#onChange = onChange;
  }

  /** @param {AbortSignal} signal */
  listen(signal) {
    const { canvas } = this.#screen;
    canvas.addEventListener("pointerdown", (event) => this.#press(event), { signal });
    canvas.addEventListener("pointermove", (event) => this.#move(event), { signal });
    canvas.addEventListener("pointerup", (event) => this.#release(event), { signal });
    canvas.addEventListener("pointercancel", () => (this.#pressed = this.#held = undefined), {
      signal,
    });
    signal.addEventListener("abort", () => (this.#screen.drafts = []));
    this.show();
  }

  /** Throws if the last one is unfinished. @param {OutlineKind} kind */
  begin(kind) {
    this.finish();
    this.current = { kind, shape: { name: "", points: "" }, points: [], metres: ["", ""] };
    this.#changed();
  }

  /** Throws if the current one has some corners, but too few. */
  finish() {
    const outline = this.current;
    if (!outline?.points.length) return this.discard();
    const { kind, points, shape } = outline;
    if (points.length < LEAST_POINTS[kind])
      throw new Error(
        `The ${KIND_NAMES[kind]} has ${points.length} of the ${LEAST_POINTS[kind]} points that it ` +
          "needs. Finish it, or discard it.",
      );
    for (let number = 1; !shape.name && (kind === "line" || kind === "zone"); ++number) {
      const name = `${kind} ${number}`;
      if (!this.outlines.some((other) => other.shape.name === name)) shape.name = name;
    }
    notePoints(outline);
    this.outlines.push(outline);
    this.discard();
  }

  discard() {
    this.current = null;
    this.#changed();
  }

  /** @param {Outline} outline */
  remove(outline) {
    this.outlines = this.outlines.filter((other) => other !== outline);
    this.#changed();
  }

  show() {
    let marks = 0;
    const drafts = this.outlines.map((own) =>
      own.kind === "ground" ? { ...own, shape: { ...own.shape, name: String(++marks) } } : own,
    );
    if (this.current) drafts.push({ ...this.current, points: this.#pointsTo(this.#pointer) });
    this.#screen.drafts = drafts;
    this.#screen.draw();
  }

  #changed() {
    this.show();
    this.#onChange();
  }

  /** @param {Point} one @param {Point} other */
  #areNear(one, other) {
    const { width, height } = this.#screen.area;
    return Math.hypot((one[0] - other[0]) * width, (one[1] - other[1]) * height) < REACH_PIXELS;
  }

  /** What a drag to the point would leave. @param {Point | undefined} to @returns {Point[]} */
  #pointsTo(to) {
    const { kind, points = [] } = this.current ?? {};
    const from = this.#pressed;
    if (!to || !from) return points;
    if (kind === "ground") return [to];
    if (points.length > 0 || this.#areNear(from, to)) return [...points, to];
    return kind === "line" ? [from, to] : [from, [to[0], from[1]], to, [from[0], to[1]]];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const point = (this.#pressed = this.#pointer = this.#screen.pointOf(event));
    this.#screen.canvas.setPointerCapture(event.pointerId);
    if (this.current) return;
    this.#held = this.outlines
      .flatMap((outline) => outline.points.map((corner) => ({ outline, corner })))
      .findLast(({ corner }) => this.#areNear(corner, point));
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (!this.#pressed) return;
    this.#pointer = this.#screen.pointOf(event);
    if (this.#held) {
      Object.assign(this.#held.corner, this.#pointer);
      notePoints(this.#held.outline);
    }
    this.show();
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const point = this.#screen.pointOf(event);
    const outline = this.#pressed && this.current;
    const points = this.#pointsTo(point);
    this.#pressed = this.#held = undefined;
    if (!outline) return this.#changed();
    const closes = outline.points.some((corner) => this.#areNear(corner, point));
    const whole = points.length - outline.points.length > 1;
    if (!closes) outline.points = points;
    const enough = outline.points.length >= LEAST_POINTS[outline.kind];
    if (enough && (closes || whole || LEAST_POINTS[outline.kind] < 3)) this.finish();
    else this.#changed();
  }
}
