import { h } from "preact";
import { useMemo } from "preact/hooks";
import { CameraDialog } from "./camera-dialogs.js";
import { box, button, emptyState, openDialog } from "./controls.js";
import { stalenessOf, troubleOf } from "./health.js";
import { useScrollPlace, useWork } from "./hooks.js";
import { watch } from "./live.js";
import { shownOutlines } from "./outlines.js";
import { Picture, Screen } from "./screen.js";
import { mayChange, state, status, withQuery } from "./store.js";
import { useTotals } from "./totals.js";

const TILES = 16;

/** @param {{camera: CameraStatus, screen: Screen, totals: Map<string, string>}} props */
function Tile({ camera, screen, totals }) {
  const stream = camera.substream ?? camera.stream;
  const stale = stalenessOf(camera, stream, screen);
  const recording = state.contact === "ok" && camera.recorder.recording;
  const background = camera.analyser.mode === "background" ? " · background" : "";
  Object.assign(screen, { outlines: shownOutlines(status(), camera), totals });
  return h(
    "a",
    { class: "tile", href: withQuery("#/camera", { id: camera.id }) },
    box(
      stale ? "screen stale" : "screen",
      h(Picture, { screen }),
      box("message", stale || troubleOf(camera) || null),
    ),
    box(
      "legend",
      h("strong", recording ? { class: "recording", title: "Recording" } : {}, camera.name),
      h("span", null, stale || !stream.fps ? "" : `${stream.fps.toFixed(0)} fps${background}`),
    ),
  );
}

/** @param {number} page @param {number} total */
function pageLinks(page, total) {
  return Array.from({ length: total > TILES ? Math.ceil(total / TILES) : 0 }, (_, own) =>
    h(
      "a",
      { class: own === page ? "button primary" : "button", href: `#/live?page=${own}` },
      `${own * TILES + 1}–${Math.min((own + 1) * TILES, total)}`,
    ),
  );
}

export function GridView() {
  const all = status().cameras;
  const last = Math.ceil(all.length / TILES) - 1;
  const page = Math.max(Math.min(Math.floor(Number(state.query.page)) || 0, last), 0);
  const cameras = all.slice(page * TILES, (page + 1) * TILES);
  const key = JSON.stringify(cameras.map((camera) => camera.id));
  const screens = useMemo(() => new Map(cameras.map(({ id }) => [id, new Screen()])), [key]);
  useWork((signal) => screens.size > 0 && watch(screens, false, signal), [screens]);
  useScrollPlace(true);
  const totalsOf = useTotals(undefined);
  if (all.length === 0) {
    const add = button("Add a camera", () => openDialog(h(CameraDialog, { camera: undefined })), {
      class: "primary",
    });
    return emptyState("No cameras yet", mayChange() && add);
  }
  const columns = Math.ceil(Math.sqrt(cameras.length));
  const style = { "--columns": columns, "--rows": Math.ceil(cameras.length / columns) };
  const tiles = [...screens.values()].map((screen, at) =>
    h(Tile, { key: cameras[at].id, camera: cameras[at], screen, totals: totalsOf(cameras[at]) }),
  );
  return box(
    "stack",
    h("div", { class: cameras.length > 4 ? "grid many" : "grid", style }, tiles),
    box("row middle", pageLinks(page, all.length)),
  );
}
