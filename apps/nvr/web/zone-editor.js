import { changeCamera, get } from "./api.js";
import { box, button, field, make, select, toast } from "./dom.js";
import { outlinesOf } from "./screen.js";

/** @import {Screen} from "./screen.js" */

const REACH_PIXELS = 14;

/** Lets the pointer draw and move a camera's lines and zones. */
export class ZoneEditor {
  #hint = make("p", { className: "quiet" });
  #list = box("stack");
  /** @type {Outline | null} */
  #drawing = null;
  /** @type {Point | undefined} */
  #held;
  /** @type {string[]} */
  #classes = [];
  #screen;
  #camera;
  #ending = new AbortController();

  /** @param {Screen} screen @param {CameraStatus} camera @param {() => void} onClose */
  constructor(screen, camera, onClose) {
    this.#screen = screen;
    this.#camera = camera;
    const { signal } = this.#ending;
    signal.onabort = () => {
      this.#setEditing(false);
      onClose();
    };
    this.element = box(
      "panel stack",
      make("h2", {}, "Lines and zones"),
      box(
        "row",
        button("Draw a line", () => this.#begin(true)),
        button("Draw a zone", () => this.#begin(false)),
      ),
      this.#hint,
      this.#list,
      box(
        "row end",
        button("Cancel", () => this.#ending.abort()),
        button("Save", () => this.#save(), "primary"),
      ),
    );
    screen.outlines = outlinesOf(camera, camera);
    this.#setEditing(true);
    screen.canvas.addEventListener("pointerdown", (event) => this.#press(event), { signal });
    screen.canvas.addEventListener("pointermove", (event) => this.#move(event), { signal });
    screen.canvas.addEventListener("lostpointercapture", () => (this.#held = undefined), {
      signal,
    });
    get("filters")
      .then((filters) => (this.#classes = filters.class))
      .finally(() => this.#render());
    this.#render();
  }

  /** @param {boolean} editing */
  #setEditing(editing) {
    this.#screen.showsHandles = editing;
    this.#screen.element.classList.toggle("editing", editing);
  }

  /** @param {boolean} line */
  #begin(line) {
    this.#finish();
    this.#drawing = { shape: { name: "", points: "" }, line, points: [] };
    this.#screen.outlines.push(this.#drawing);
    this.#render();
  }

  #finish() {
    const outline = this.#drawing;
    if (!outline) return;
    this.#drawing = null;
    const { outlines } = this.#screen;
    if (outline.points.length < (outline.line ? 2 : 3))
      outlines.splice(outlines.indexOf(outline), 1);
    for (let number = 1; !outline.shape.name; ++number) {
      const name = `${outline.line ? "line" : "zone"} ${number}`;
      if (!outlines.some((other) => other.shape.name === name)) outline.shape.name = name;
    }
    this.#render();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const point = this.#screen.pointOf(event);
    const { width, height } = this.#screen.area;
    /** @param {Point} other */
    const isNear = (other) =>
      Math.hypot((other[0] - point[0]) * width, (other[1] - point[1]) * height) < REACH_PIXELS;
    const drawing = this.#drawing;
    if (!drawing) {
      this.#held = this.#screen.outlines.flatMap((outline) => outline.points).find(isNear);
      this.#screen.canvas.setPointerCapture(event.pointerId);
    } else if (!drawing.points.some(isNear)) {
      if (drawing.points.push(point) === 2 && drawing.line) this.#finish();
    } else if (drawing.points.length >= 3) {
      this.#finish();
    }
    this.#screen.draw();
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (!this.#held) return;
    Object.assign(this.#held, this.#screen.pointOf(event));
    this.#screen.draw();
  }

  #render() {
    if (!this.#drawing) this.#hint.textContent = "Drag a corner to move it.";
    else if (this.#drawing.line)
      this.#hint.textContent = "Click its two ends. Its arrow points in.";
    else this.#hint.textContent = "Click its corners, and then the first one again.";
    const done = this.#screen.outlines.filter((outline) => outline !== this.#drawing);
    this.#list.replaceChildren(...done.map((outline) => this.#rowFor(outline)));
    this.#screen.draw();
  }

  /** @param {Outline} outline */
  #rowFor(outline) {
    const { shape } = outline;
    const name = make("input", {
      value: shape.name,
      maxLength: 100,
      oninput: () => (shape.name = name.value),
    });
    const own = JSON.stringify(shape.classes ?? []);
    const lists = new Set(["[]", own, ...this.#classes.map((label) => JSON.stringify([label]))]);
    const classes = select(
      [...lists].map((list) => [list, JSON.parse(list).join(", ") || "Anything"]),
      own,
    );
    classes.onchange = () => (shape.classes = JSON.parse(classes.value));
    const anchor = select(
      [
        ["center", "Centre"],
        ["foot", "Foot"],
      ],
      shape.anchor,
    );
    anchor.onchange = () => (shape.anchor = anchor.value);
    const remove = button("Delete", () => {
      this.#screen.outlines = this.#screen.outlines.filter((other) => other !== outline);
      this.#render();
    });
    return box(
      "shape",
      field(outline.line ? "Line" : "Zone", name),
      remove,
      field("Watches", classes),
      field("By its", anchor),
    );
  }

  async #save() {
    this.#finish();
    /** @param {boolean} line */
    const shapes = (line) =>
      this.#screen.outlines
        .filter((outline) => outline.line === line)
        .map(({ shape, points }) => ({
          ...shape,
          points: points
            .flat()
            .map((value) => `${(100 * value).toFixed(3)}%`)
            .join(","),
        }));
    await changeCamera("PATCH", this.#camera.id, { lines: shapes(true), zones: shapes(false) });
    toast("Saved");
    this.#ending.abort();
  }
}
