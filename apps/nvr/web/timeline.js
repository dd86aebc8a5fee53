import { get, nvr } from "./api.js";
import { attempt, box, make, repeat } from "./dom.js";
import { timeText } from "./format.js";

const STEPS_MINUTES = [0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880];

/** Shows when a camera was recorded and what happened, and takes the time to go to. */
export class Timeline {
  #marks = box("marks");
  #head = box("head");
  #hover = make("span", { className: "hover" });
  element = make(
    "div",
    { className: "timeline", role: "slider", ariaLabel: "Timeline", tabIndex: 0 },
    this.#marks,
    this.#head,
    this.#hover,
  );
  #lengthMs = 600_000;
  #endMs = 0;
  #timeMs = nvr.nowMs();
  #camera;
  #signal;

  /** @param {string} camera @param {(timeMs: number) => void} seek @param {AbortSignal} signal */
  constructor(camera, seek, signal) {
    this.#camera = camera;
    this.#signal = signal;
    this.element.onclick = (event) => seek(this.#timeAt(event));
    this.element.onpointermove = (event) => {
      this.#hover.textContent = timeText(this.#timeAt(event));
      this.#hover.style.left = `clamp(2rem, ${this.#placeOf(this.#timeAt(event))}, 100% - 2rem)`;
    };
    this.element.onkeydown = ({ key }) => {
      if (key === "ArrowLeft" || key === "ArrowRight")
        seek(this.#timeMs + ((key === "ArrowLeft" ? -1 : 1) * this.#lengthMs) / 60);
    };
    this.#centre();
    repeat(() => this.#load(), signal, 3000);
  }

  /** @param {number} lengthMs */
  zoom(lengthMs) {
    this.#lengthMs = lengthMs;
    this.#centre();
    attempt(() => this.#load());
  }

  /** @param {number} timeMs */
  show(timeMs) {
    this.#timeMs = timeMs;
    if (timeMs > this.#endMs || timeMs < this.#endMs - this.#lengthMs) this.zoom(this.#lengthMs);
    this.#head.style.left = this.#placeOf(timeMs);
    this.element.ariaValueText = timeText(timeMs);
  }

  #centre() {
    const soonMs = Math.max(nvr.nowMs(), this.#timeMs) + this.#lengthMs / 10;
    this.#endMs = Math.round(Math.min(this.#timeMs + this.#lengthMs / 2, soonMs));
  }

  /** @param {MouseEvent} event */
  #timeAt(event) {
    const { right, width } = this.element.getBoundingClientRect();
    return Math.round(this.#endMs - ((right - event.clientX) / width) * this.#lengthMs);
  }

  /** @param {number} timeMs */
  #placeOf(timeMs) {
    return `${100 - (100 * (this.#endMs - timeMs)) / this.#lengthMs}%`;
  }

  /** @param {string} kind @param {number} timeMs */
  #mark(kind, timeMs, text = "") {
    const mark = box(kind, text);
    mark.style.left = this.#placeOf(timeMs);
    return mark;
  }

  #ticks() {
    const most = Math.max(this.element.clientWidth / 100, 4);
    const stepMs =
      60_000 * (STEPS_MINUTES.find((step) => 60_000 * step * most > this.#lengthMs) ?? 2880);
    const offsetMs = new Date(this.#endMs).getTimezoneOffset() * 60_000;
    const ticks = [];
    const lastMs = this.#endMs - ((this.#endMs - offsetMs) % stepMs);
    for (let timeMs = lastMs; timeMs > this.#endMs - this.#lengthMs; timeMs -= stepMs)
      ticks.push(
        this.#mark("tick", timeMs, timeText(timeMs).slice(0, stepMs < 60_000 ? undefined : -3)),
      );
    return ticks;
  }

  async #load() {
    const query = {
      camera: this.#camera,
      from: Math.max(this.#endMs - this.#lengthMs, 0),
      to: this.#endMs,
    };
    /** @type {[{spans: number[][]}, {events: StoredEvent[]}]} */
    const [{ spans }, { events }] = await Promise.all([
      get("timeline", query, this.#signal),
      get("events", { ...query, limit: 300 }, this.#signal),
    ]);
    const bars = spans.map(([from, to]) => {
      const bar = this.#mark("recorded", from);
      bar.style.width = `${(100 * (to - from)) / this.#lengthMs}%`;
      return bar;
    });
    const dots = events.map((event) => this.#mark(event.zone ? "dot zoned" : "dot", event.time_ms));
    this.#marks.replaceChildren(...this.#ticks(), ...bars, ...dots);
  }
}
