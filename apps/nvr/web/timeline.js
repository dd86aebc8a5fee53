import { h } from "preact";
import { useRef, useState } from "preact/hooks";
import { get } from "./api.js";
import { dayText, timeText } from "./format.js";
import { useLoad } from "./hooks.js";
import { nowMs } from "./store.js";

const STEPS_MINUTES = [0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880];
const BAR_SECONDS = [1, 2, 5, 10, 30, 60, 300, 900, 3600];
const DRAG_PIXELS = 5;
const HEAD_PIXELS = 14;

/** @param {number} timeMs @param {number} lengthMs */
function endAround(timeMs, lengthMs) {
  return Math.round(Math.min(timeMs + lengthMs / 2, Math.max(nowMs(), timeMs) + lengthMs / 10));
}

/** @param {number} endMs @param {number} lengthMs @param {number} width */
function ticksOf(endMs, lengthMs, width) {
  const most = Math.max(width / 110, 4);
  const stepMs = 60_000 * (STEPS_MINUTES.find((step) => 60_000 * step * most > lengthMs) ?? 2880);
  const offsetMs = new Date(endMs).getTimezoneOffset() * 60_000;
  const ticks = [];
  for (let ms = endMs - ((endMs - offsetMs) % stepMs); ms > endMs - lengthMs; ms -= stepMs) {
    const text = timeText(ms).slice(0, stepMs < 60_000 ? undefined : -3);
    ticks.push({ ms, text: stepMs >= 86_400_000 ? dayText(ms) : text });
  }
  return ticks;
}

/**
 * The footage, and all events as bars. It has a length more on each side, to be dragged into view.
 * @param {string} camera @param {number} endMs @param {number} lengthMs @param {AbortSignal} signal
 */
async function loadMarks(camera, endMs, lengthMs, signal) {
  const period = BAR_SECONDS.find((seconds) => lengthMs / seconds <= 360_000) ?? 3600;
  const from = Math.max(endMs - 2 * lengthMs, 0);
  const query = { camera, from: from - (from % (1000 * period)), to: endMs + lengthMs };
  /** @type {[{spans: Span[]}, Counts]} */
  const [{ spans }, { counts }] = await Promise.all([
    get("timeline", query, signal),
    // Footage can be found without the catalog.
    get("counts", { ...query, period, by: "type" }, signal).catch(() => ({ counts: [] })),
  ]);
  /** @type {Map<number, {from: number, to: number, count: number, alert: boolean}>} */
  const bars = new Map();
  for (const { from, to, count, type } of counts) {
    const bar = bars.get(from) ?? { from, to, count: 0, alert: false };
    bars.set(from, { ...bar, count: bar.count + count, alert: bar.alert || type === "rule" });
  }
  return { spans, bars: [...bars.values()] };
}

/**
 * Shows when a camera was recorded and how much happened. A click, or dragging the head, goes to a
 * time. Dragging elsewhere brings other times into view.
 * @param {{camera: string, timeMs: number, lengthMs: number, seek: (timeMs: number) => void}} props
 */
export function Timeline({ camera, timeMs, lengthMs, seek }) {
  const element = useRef(/** @type {HTMLDivElement | null} */ (null));
  const view = useRef({ endMs: 0, lengthMs: 0, timeMs, loadedMs: 0, dragged: false }).current;
  const [hoverMs, setHover] = useState(0);
  const [drag, setDrag] = useState(
    /** @type {{x: number, endMs: number, head: boolean, moved: boolean} | null} */ (null),
  );
  // Where the user has dragged it, it stays until the time jumps.
  view.dragged &&= Math.abs(timeMs - view.timeMs) < 5000;
  const outside = timeMs > view.endMs || timeMs < view.endMs - lengthMs;
  if (view.lengthMs !== lengthMs || (outside && !view.dragged))
    view.endMs = view.loadedMs = endAround(timeMs, lengthMs);
  Object.assign(view, { timeMs, lengthMs });

  const { loadedMs, endMs } = view;
  const { data, earlier } = useLoad(
    (signal) => loadMarks(camera, loadedMs, lengthMs, signal),
    [camera, loadedMs, lengthMs],
    3000,
  );
  const { spans = [], bars = [] } = data ?? earlier ?? {};
  const width = element.current?.clientWidth ?? 600;
  /** @param {number} ms */
  const placeOf = (ms) => `${100 - (100 * (endMs - ms)) / lengthMs}%`;
  /** @param {number} from @param {number} to */
  const stretch = (from, to) => ({
    left: placeOf(from),
    width: `${(100 * (to - from)) / lengthMs}%`,
  });
  /** @param {PointerEvent} event */
  const timeAt = ({ clientX }) => {
    const right = element.current?.getBoundingClientRect().right ?? 0;
    return Math.round(view.endMs - ((right - clientX) / width) * lengthMs);
  };
  const handlers = {
    /** @param {PointerEvent} event */
    onPointerDown(event) {
      element.current?.setPointerCapture(event.pointerId);
      const head = (Math.abs(timeAt(event) - timeMs) / lengthMs) * width < HEAD_PIXELS;
      setDrag({ x: event.clientX, endMs, head, moved: false });
    },
    /** @param {PointerEvent} event */
    onPointerMove(event) {
      const byPixels = drag ? event.clientX - drag.x : 0;
      if (drag && (drag.moved || Math.abs(byPixels) > DRAG_PIXELS)) {
        setDrag({ ...drag, moved: true });
        const wantedMs = Math.min(
          drag.endMs - (byPixels / width) * lengthMs,
          nowMs() + lengthMs / 2,
        );
        if (!drag.head) Object.assign(view, { endMs: Math.round(wantedMs), dragged: true });
      }
      setHover(timeAt(event));
    },
    /** @param {PointerEvent} event */
    onPointerUp(event) {
      if (drag && (drag.head || !drag.moved)) seek(Math.min(timeAt(event), nowMs()));
    },
    onLostPointerCapture() {
      view.loadedMs = view.endMs;
      setDrag(null);
    },
    /** @param {KeyboardEvent} event */
    onKeyDown({ key }) {
      if (key === "ArrowLeft" || key === "ArrowRight")
        seek(Math.min(timeMs + ((key === "ArrowLeft" ? -1 : 1) * lengthMs) / 60, nowMs()));
    },
  };
  const scrubs = drag?.head && drag.moved;
  const most = Math.max(...bars.map((bar) => bar.count));
  const bar = (/** @type {(typeof bars)[0]} */ { from, to, count, alert }) =>
    h("div", {
      class: alert ? "busy alert" : "busy",
      style: { ...stretch(from, to), height: `${0.3 + (0.9 * count) / most}rem` },
      "data-count": count,
    });
  return h(
    "div",
    {
      ref: element,
      class: scrubs ? "timeline scrubbing" : "timeline",
      role: "slider",
      tabIndex: 0,
      "aria-label": "Timeline",
      "aria-valuemin": endMs - lengthMs,
      "aria-valuemax": endMs,
      "aria-valuenow": timeMs,
      "aria-valuetext": timeText(timeMs),
      ...handlers,
    },
    ticksOf(endMs, lengthMs, width).map(({ ms, text }) =>
      h("div", { class: "tick", style: { left: placeOf(ms) } }, text),
    ),
    spans.map(([from, to]) =>
      h("div", {
        class: "recorded",
        style: stretch(Math.max(from, endMs - 2 * lengthMs), Math.min(to, endMs + lengthMs)),
      }),
    ),
    bars.filter(({ from, to }) => to > endMs - lengthMs && from < endMs).map(bar),
    h("div", { class: "head", style: { left: placeOf(scrubs ? hoverMs : timeMs) } }),
    hoverMs > 0 &&
      h(
        "span",
        { class: "hover", style: { left: `clamp(3rem, ${placeOf(hoverMs)}, 100% - 3rem)` } },
        timeText(hoverMs),
      ),
  );
}
