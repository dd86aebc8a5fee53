import { h } from "preact";
import { useEffect, useMemo, useReducer, useState } from "preact/hooks";
import { get } from "./api.js";
import { ClipDialog } from "./clip-dialog.js";
import { box, button, openDialog, problemText } from "./controls.js";
import { Card, titleOf } from "./event-cards.js";
import { dayText, timeText, validTime } from "./format.js";
import { useLoad, useScrollPlace, useWork } from "./hooks.js";
import { shownOutlines } from "./outlines.js";
import { Player } from "./player.js";
import { PlayerControls, PlayerScreen } from "./player-view.js";
import { RulesPanel } from "./rules-panel.js";
import { cameraWith, mayChange, nameOf, remember, state, status, withQuery } from "./store.js";
import { useTotals } from "./totals.js";
import { ZoneEditor } from "./zone-editor.js";

const STEP_MS = 5000;

/** The event that the address names: null if it is not stored, and undefined if there is none. */
function useOpenedEvent() {
  const query = { id: state.query.event, event_id: state.query.event_id };
  const named = Boolean(query.id || query.event_id);
  /** @param {AbortSignal} signal @returns {Promise<StoredEvent | null | undefined>} */
  const load = async (signal) =>
    named ? ((await get("events", query, signal)).events[0] ?? null) : undefined;
  const { data, problem } = useLoad(load, [query]);
  return { event: data, settled: !named || data !== undefined || Boolean(problem) };
}

/** Goes where the address says, and keeps the address where the player is. @param {string} id */
function usePlayer(id) {
  const player = useMemo(() => new Player(id), []);
  const { event, settled } = useOpenedEvent();
  const [, redraw] = useReducer((count) => count + 1, 0);
  useEffect(() => () => player.stop(), []);
  useWork(
    (signal) => {
      if (!settled) return;
      const timeMs = validTime(state.query.time);
      player.paused = Boolean(state.query.paused);
      player.setSpeed(Math.min(Math.max(Number(state.query.speed) || 1, 1), 8));
      // What led up to an event may not have been recorded.
      const leadMs = event && timeMs ? event.time_ms - timeMs : 0;
      if (!timeMs) player.goLive();
      else player.seek(timeMs, leadMs > 0 && leadMs <= 120_000 ? timeMs + leadMs : timeMs);
      const { visit } = state;
      const timer = setInterval(() => {
        if (state.visit !== visit) return;
        const { live, paused, timeMs } = player;
        // Browsers limit how often the address may change.
        const near = Math.abs(timeMs - Number(state.query.time)) < (paused ? 1 : 700);
        if (live) remember({ time: "", paused: "", event: "", event_id: "" });
        else remember({ time: near ? state.query.time : timeMs, paused: paused ? 1 : "" });
        redraw(0);
      }, 250);
      signal.onabort = () => clearInterval(timer);
    },
    [state.visit, settled],
  );
  player.screen.marked = event ?? undefined;
  return { player, event, settled };
}

/** @param {{id: string, aroundMs: number | undefined, opened: StoredEvent | undefined}} props */
function NearbyEvents({ id, aroundMs, opened }) {
  /** @param {AbortSignal} signal @returns {Promise<StoredEvent[]>} */
  const load = async (signal) => {
    const coming = aroundMs && { camera: id, from: aroundMs, to: aroundMs + 20_000, limit: 500 };
    const [later, before] = await Promise.all([
      coming ? get("events", coming, signal) : { events: [] },
      get("events", { camera: id, to: aroundMs, limit: 25 }, signal),
    ]);
    return [...later.events.slice(-5), ...before.events];
  };
  const { data, earlier, problem } = useLoad(load, [aroundMs], 3000);
  // Cards that moved under the pointer could not be clicked.
  const [held, setHeld] = useState(/** @type {StoredEvent[] | undefined} */ (undefined));
  const events = held ?? data ?? earlier ?? [];
  const hold = {
    onPointerEnter: (/** @type {PointerEvent} */ { pointerType }) =>
      pointerType === "mouse" && events.length > 0 && setHeld(events),
    onPointerLeave: () => setHeld(undefined),
    onClick: () => setHeld(undefined),
  };
  return box(
    "stack",
    h("h2", null, aroundMs ? "Events around this time" : "Latest events"),
    problemText(problem),
    data?.length === 0 && box("quiet", "None"),
    h(
      "div",
      { class: "cards list", ...hold },
      events.map((event) => h(Card, { key: event.id, event, current: event.id === opened?.id })),
    ),
  );
}

/** @param {string} id @param {Map<string, string>} totals @param {number | undefined} untilMs */
function totalsPanel(id, totals, untilMs) {
  const rows = [...totals].map(([zone, text]) =>
    h(
      "a",
      { key: zone, href: withQuery("#/counts", { camera: id, zone }) },
      h("strong", null, zone),
      h("span", null, text),
    ),
  );
  const title = untilMs ? `${dayText(untilMs)}, up to this time` : "Today";
  return totals.size > 0 && box("panel totals", box("quiet", title), rows);
}

export function CameraView() {
  const id = state.query.id ?? "";
  const camera = cameraWith(id);
  const { player, event, settled } = usePlayer(id);
  const [panel, setPanel] = useState("");
  useScrollPlace(true);
  const { live, timeMs, screen } = player;
  const steppedMs = live ? undefined : timeMs - (timeMs % STEP_MS);
  const untilMs = live ? undefined : timeMs - (timeMs % 1000);
  const totalsOf = useTotals(id, untilMs);
  const totals = camera ? totalsOf(camera) : new Map();
  const editing = panel === "zones" && camera !== undefined;
  if (!editing) Object.assign(screen, { outlines: camera ? shownOutlines(status(), camera) : [] });
  screen.totals = totals;

  const close = () => setPanel("");
  const tools = box(
    "row end",
    camera &&
      mayChange() &&
      button("Lines and zones", () => setPanel("zones"), {
        disabled: editing || !screen.hasPicture,
      }),
    camera && button("Rules", () => setPanel("rules"), { disabled: panel !== "" }),
    button("Download clip", () => openDialog(h(ClipDialog, { camera: id, aroundMs: timeMs }))),
  );
  const dateTime = new Date(timeMs).toISOString();
  const main = box(
    "stack",
    box(
      "row",
      h("h1", null, nameOf(id)),
      h("time", { class: "clock", dateTime }, settled && timeText(timeMs)),
      tools,
    ),
    event && box("opened", `${titleOf(event)}, at ${timeText(event.time_ms)}`),
    h(PlayerScreen, { id, player, editing }),
    h(PlayerControls, { id, player }),
  );
  const side = editing
    ? h(ZoneEditor, { camera, screen, close })
    : panel === "rules" && camera
      ? h(RulesPanel, { camera, close })
      : [
          totalsPanel(id, totals, untilMs),
          h(NearbyEvents, { id, aroundMs: steppedMs, opened: event ?? undefined }),
        ];
  return box("camera", main, h("aside", { class: "stack" }, side));
}
