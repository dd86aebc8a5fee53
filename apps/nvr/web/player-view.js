import { h } from "preact";
import { useRef, useState } from "preact/hooks";
import { box, button, input, select } from "./controls.js";
import { inputTime, timeText, validTime } from "./format.js";
import { stalenessOf, troubleOf } from "./health.js";
import { useWork } from "./hooks.js";
import { Picture } from "./screen.js";
import { cameraWith, go, remember, state, status, update } from "./store.js";
import { Timeline } from "./timeline.js";

/** @import {Player} from "./player.js" */

const SPEEDS = ["1", "2", "4", "8"].map((times) => [times, `${times}×`]);
const LENGTHS = [
  ["2", "2 minutes"],
  ["10", "10 minutes"],
  ["60", "1 hour"],
  ["360", "6 hours"],
  ["1440", "1 day"],
  ["10080", "1 week"],
];

/** @param {Player} player */
function gapNotice(player) {
  if (!player.gap) return null;
  const { before, after } = player.gap;
  const earlier = (/** @type {Span} */ [start, end]) =>
    button(`Footage until ${timeText(end)}`, () => player.seek(Math.max(end - 10_000, start)));
  const later = (/** @type {Span} */ [start]) =>
    button(`Footage from ${timeText(start)}`, () => player.seek(start));
  return box(
    "gap",
    h("h2", null, "Nothing was recorded then"),
    box("row middle", before && earlier(before), after && later(after)),
    !before && !after && box("quiet", "This camera has no footage."),
  );
}

/** Where a browser has no full screen, as on an iPhone, the picture fills its window. */
function useFullScreen() {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [full, setFull] = useState(false);
  useWork((signal) => {
    const follow = () => setFull(document.fullscreenElement !== null);
    document.addEventListener("fullscreenchange", follow, { signal });
  }, []);
  const toggle = () => {
    setFull(!full);
    if (document.fullscreenElement) document.exitFullscreen();
    else if (!full) ref.current?.requestFullscreen?.().catch(() => {});
  };
  return { ref, full, toggle };
}

/** @param {{id: string, player: Player, editing: boolean}} props */
export function PlayerScreen({ id, player, editing }) {
  const { screen, live } = player;
  const camera = cameraWith(id);
  const { ref, full, toggle } = useFullScreen();
  const [pointsAtPerson, setPointsAtPerson] = useState(false);
  // The person is cut from the recording.
  const picks =
    !editing && !status().search.people.problem && (!live || camera?.recorder.recording);
  /** @param {MouseEvent} event */
  const personAt = (event) => {
    const [x, y] = screen.pointOf(event);
    return (picks && screen.hasPicture ? screen.objects : []).find(
      (own) =>
        own.label.toLowerCase() === "person" &&
        Math.abs(2 * (x - own.x) - own.width) <= own.width &&
        Math.abs(2 * (y - own.y) - own.height) <= own.height,
    );
  };
  screen.canvas.onmousemove = (event) => setPointsAtPerson(personAt(event) !== undefined);
  screen.canvas.title = pointsAtPerson ? "Find this person again" : "";
  screen.canvas.onclick = (event) => {
    const person = personAt(event);
    if (!person) return;
    const [x, y, width, height] = [person.x, person.y, person.width, person.height].map((share) =>
      Math.min(Math.max(share, 0), 1).toFixed(4),
    );
    go("#/search", { seen: id, time: screen.timeMs, x, y, width, height });
  };
  const gone = "There is no such camera now";
  const stale = !live ? player.problem : camera ? stalenessOf(camera, camera.stream, screen) : gone;
  const note = live && camera ? troubleOf(camera) : player.loading && "Loading…";
  const classes = ["screen", stale && "stale", full && "full", editing && "drawing"];
  return h(
    "div",
    { ref, class: classes.filter(Boolean).join(" ") },
    h(Picture, { screen }),
    box("message", stale || note || null),
    gapNotice(player),
    !editing && button(full ? "Leave full screen" : "Full screen", toggle, { class: "enlarge" }),
  );
}

/** @param {{player: Player}} props */
function GoTo({ player }) {
  // It follows the player until the user is in it.
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  const shown = inputTime(player.timeMs);
  const timer = useRef(0);
  /** @param {string} value */
  const set = (value) => {
    setTyped(value);
    clearTimeout(timer.current);
    const timeMs = validTime(new Date(value));
    if (timeMs) timer.current = setTimeout(() => player.seek(timeMs), 400);
  };
  useWork((signal) => (signal.onabort = () => clearTimeout(timer.current)), []);
  return input(
    { value: typed ?? shown, set },
    {
      type: "datetime-local",
      step: 1,
      "aria-label": "Go to",
      onFocus: () => setTyped(shown),
      onBlur: () => setTyped(null),
    },
  );
}

/** @param {{id: string, player: Player}} props */
export function PlayerControls({ id, player }) {
  const { live, paused, timeMs, screen } = player;
  const { muted } = screen.video;
  const length = LENGTHS.find(([own]) => own === state.query.span)?.[0] ?? "10";
  /** @param {() => void} action */
  const shown = (action) => () => {
    action();
    update();
  };
  /** @param {string} key @param {string} value */
  const keep = (key, value) => {
    remember({ [key]: value });
    update();
  };
  /** @param {string} speed */
  const setSpeed = (speed) => {
    player.setSpeed(Number(speed));
    keep("speed", speed);
  };
  return [
    h(Timeline, {
      camera: id,
      timeMs,
      lengthMs: 60_000 * Number(length),
      seek: (ms) => player.seek(ms),
    }),
    box(
      "row",
      button(
        "−10 s",
        shown(() => player.step(-10_000)),
      ),
      button(
        paused ? "Play" : "Pause",
        shown(() => player.togglePause()),
      ),
      button(
        "+10 s",
        shown(() => player.step(10_000)),
        { disabled: live },
      ),
      select({ value: state.query.speed ?? "1", set: setSpeed }, SPEEDS, { "aria-label": "Speed" }),
      // A recording may have sound, whatever the camera sends now.
      button(
        muted ? "Unmute" : "Mute",
        shown(() => player.mute(!muted)),
        {
          hidden: live && !cameraWith(id)?.stream.sound,
        },
      ),
      button(
        "Live",
        shown(() => player.goLive()),
        { class: "live", "aria-pressed": live },
      ),
      box(
        "row end",
        h(GoTo, { player }),
        select({ value: length, set: (span) => keep("span", span) }, LENGTHS, {
          "aria-label": "Length of the timeline",
        }),
      ),
    ),
  ];
}
