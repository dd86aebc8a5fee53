import { withQuery } from "./api.js";
import { addCamera } from "./camera-dialogs.js";
import { attempt, box, button, emptyState, make } from "./dom.js";
import { troubleOf } from "./format.js";
import { watch } from "./live.js";
import { outlinesOf, Screen } from "./screen.js";

const TILES = 16;

class Tile {
  #name = make("strong");
  #facts = make("span");

  /** @param {string} id @param {AbortSignal} signal */
  constructor(id, signal) {
    this.screen = new Screen(signal);
    const href = withQuery("#/camera", { id });
    this.element = make(
      "a",
      { className: "tile", href },
      this.screen.element,
      box("legend", this.#name, this.#facts),
    );
  }

  /** @param {CameraStatus} camera @param {Status} status */
  update(camera, status) {
    const { recorder, analyser, stream } = camera;
    this.#name.textContent = camera.name;
    this.#name.className = recorder.recording ? "recording" : "";
    this.#name.title = recorder.recording ? "Recording" : "Not recording";
    this.#facts.textContent = `${stream.fps.toFixed(0)} fps${analyser.mode === "background" ? " · background" : ""}`;
    this.screen.message.textContent = troubleOf(camera);
    this.screen.element.classList.toggle("stale", !stream.online);
    this.screen.outlines = [...outlinesOf(status, camera), ...outlinesOf(camera, camera)];
  }
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function gridView(query, signal) {
  const page = Number(query.get("page")) || 0;
  const grid = box("grid");
  const pages = box("row middle");
  /** @type {Map<string, Tile>} */
  let tiles = new Map();
  let shownKey = "";
  let changing = new AbortController();

  /** @param {string[]} ids @param {number} total */
  const layOut = (ids, total) => {
    changing.abort();
    changing = new AbortController();
    const own = AbortSignal.any([signal, changing.signal]);
    tiles = new Map(ids.map((id) => [id, new Tile(id, own)]));
    const columns = Math.ceil(Math.sqrt(ids.length)) || 1;
    grid.style.setProperty("--columns", String(columns));
    grid.style.setProperty("--rows", String(Math.ceil(ids.length / columns) || 1));
    grid.classList.toggle("many", ids.length > 4);
    grid.replaceChildren(...[...tiles.values()].map((tile) => tile.element));
    pages.replaceChildren();
    for (let first = 0; total > TILES && first < total; first += TILES) {
      const className = first === page * TILES ? "button primary" : "button";
      pages.append(
        make(
          "a",
          { className, href: `#/live?page=${first / TILES}` },
          `${first + 1}–${Math.min(first + TILES, total)}`,
        ),
      );
    }
    if (ids.length === 0)
      grid.append(emptyState("No cameras here", button("Add a camera", addCamera, "primary")));
    else
      attempt(() => watch(new Map([...tiles].map(([id, tile]) => [id, tile.screen])), false, own));
  };

  return {
    element: box("stack", grid, pages),
    update(status) {
      const cameras = status.cameras.slice(page * TILES, (page + 1) * TILES);
      const ids = cameras.map((camera) => camera.id);
      const key = JSON.stringify([ids, status.cameras.length]);
      if (key !== shownKey) layOut(ids, status.cameras.length);
      shownKey = key;
      for (const camera of cameras) tiles.get(camera.id)?.update(camera, status);
    },
  };
}
