import { get, nvr, withQuery } from "./api.js";
import { downloadClip } from "./camera-dialogs.js";
import { attempt, box, button, make, repeat, select } from "./dom.js";
import { cardOf } from "./event-cards.js";
import { inputTime, timeIn, timeText, troubleOf } from "./format.js";
import { watch } from "./live.js";
import { playRecordings } from "./playback.js";
import { outlinesOf, Screen } from "./screen.js";
import { Timeline } from "./timeline.js";
import { ZoneEditor } from "./zone-editor.js";

/** One camera, live or recorded, with its timeline and its events. */
class CameraView {
  #clock = make("time", { className: "clock" });
  #liveButton = button("Live", () => this.#goLive(), "live");
  #pauseButton = button("Pause", () => this.#togglePause());
  #zonesButton = button("Lines and zones", () => this.#editZones());
  #recent = box("cards list");
  #side = make("aside", {}, this.#recent);
  #switching = new AbortController();
  /** Where playback is, or is about to be. Null while it is live. @type {number | null} */
  #timeMs = null;
  #loading = false;
  #id;
  #signal;
  #screen;
  #timeline;

  /** @param {URLSearchParams} query @param {AbortSignal} signal */
  constructor(query, signal) {
    this.#id = query.get("id") ?? "";
    this.#signal = signal;
    this.#screen = new Screen(signal);
    this.#timeline = new Timeline(this.#id, (timeMs) => this.#seek(timeMs), signal);
    const clip = button("Download clip", () => downloadClip(this.#id, this.#timeMs ?? nvr.nowMs()));
    const title = box(
      "row",
      make("h1", {}, nvr.nameOf(this.#id)),
      this.#clock,
      box("row end", this.#zonesButton, clip),
    );
    const main = box(
      "stack",
      title,
      this.#screen.element,
      this.#timeline.element,
      this.#controls(),
    );
    this.element = box("camera", main, this.#side);

    this.#screen.video.onloadstart = () => (this.#loading = false);
    this.#screen.canvas.onclick = (event) => {
      const person = this.#personAt(event);
      if (!person) return;
      const { x, y, width, height } = person;
      location.hash = withQuery("#/search", {
        seen: this.#id,
        time: this.#screen.timeMs,
        x,
        y,
        width,
        height,
      });
    };
    this.#screen.canvas.onmousemove = (event) =>
      (this.#screen.canvas.title = this.#personAt(event) ? "Find this person again" : "");
    if (Number(query.get("time")) > 0) this.#seek(Number(query.get("time")));
    else attempt(() => this.#goLive());
    repeat(() => this.#showTime(), signal, 200);
    this.#followEvents();
  }

  get #camera() {
    return nvr.status?.cameras.find((camera) => camera.id === this.#id);
  }

  update() {
    const camera = this.#camera;
    const live = this.#timeMs === null;
    this.#zonesButton.disabled = !camera?.stream.width || this.#screen.showsHandles;
    this.#screen.message.textContent = !live
      ? ""
      : camera
        ? troubleOf(camera)
        : "This camera has been removed";
    this.#screen.element.classList.toggle("stale", live && !camera?.stream.online);
    if (camera && nvr.status && !this.#screen.showsHandles)
      this.#screen.outlines = [...outlinesOf(nvr.status, camera), ...outlinesOf(camera, camera)];
    this.#screen.draw();
  }

  #controls() {
    const { video } = this.#screen;
    const speed = select([1, 2, 4, 8].map((times) => [times, `${times}×`]));
    speed.ariaLabel = "Speed";
    speed.onchange = () => (video.defaultPlaybackRate = video.playbackRate = Number(speed.value));
    const zoom = select(
      [
        [2, "2 minutes"],
        [10, "10 minutes"],
        [60, "1 hour"],
        [360, "6 hours"],
        [1440, "1 day"],
        [10080, "1 week"],
      ],
      "10",
    );
    zoom.ariaLabel = "Length of the timeline";
    zoom.onchange = () => this.#timeline.zoom(60_000 * Number(zoom.value));
    const jump = make("input", {
      type: "datetime-local",
      step: "1",
      ariaLabel: "Go to",
      value: inputTime(nvr.nowMs()),
    });
    jump.onchange = () => (timeIn(jump) ?? 0) > 0 && this.#seek(timeIn(jump) ?? 0);
    const sound = button("Unmute", () => {
      video.muted = !video.muted;
      sound.textContent = video.muted ? "Unmute" : "Mute";
    });
    sound.hidden = !this.#camera?.stream.sound;
    /** @param {number} seconds */
    const step = (seconds) => () => this.#seek((this.#timeMs ?? nvr.nowMs()) + 1000 * seconds);
    return box(
      "row",
      button("−10 s", step(-10)),
      this.#pauseButton,
      button("+10 s", step(10)),
      speed,
      sound,
      this.#liveButton,
      box("row end", jump, zoom),
    );
  }

  /** @param {number | null} timeMs */
  #switchTo(timeMs) {
    this.#switching.abort();
    this.#switching = new AbortController();
    this.#timeMs = timeMs;
    this.#loading = true;
    this.#screen.video.onended = null;
    history.replaceState(
      null,
      "",
      withQuery("#/camera", { id: this.#id, time: timeMs ?? undefined }),
    );
    this.update();
    return AbortSignal.any([this.#signal, this.#switching.signal]);
  }

  #goLive() {
    watch(new Map([[this.#id, this.#screen]]), true, this.#switchTo(null));
  }

  /** @param {number} timeMs */
  #seek(timeMs) {
    attempt(async () => {
      if (timeMs < nvr.nowMs())
        await playRecordings(
          this.#screen,
          this.#id,
          Math.round(timeMs),
          this.#switchTo(Math.round(timeMs)),
        );
      this.#goLive();
    });
  }

  #togglePause() {
    const { video } = this.#screen;
    if (this.#timeMs === null) {
      this.#switchTo(this.#screen.timeMs);
      video.pause();
    } else if (this.#loading) {
      this.#seek(this.#timeMs);
    } else if (video.paused) {
      video.play();
    } else {
      video.pause();
    }
  }

  #showTime() {
    const { video, timeMs } = this.#screen;
    const shown = !this.#loading && video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA;
    if (this.#timeMs !== null && shown) this.#timeMs = timeMs;
    const atMs = this.#timeMs ?? nvr.nowMs();
    this.#timeline.show(atMs);
    this.#clock.textContent = timeText(atMs);
    this.#clock.dateTime = new Date(atMs).toISOString();
    this.#liveButton.ariaPressed = String(this.#timeMs === null);
    this.#pauseButton.textContent = this.#timeMs !== null && video.paused ? "Play" : "Pause";
  }

  /** @param {MouseEvent} event */
  #personAt(event) {
    if (this.#screen.showsHandles || nvr.status?.search.people.problem) return undefined;
    const [x, y] = this.#screen.pointOf(event);
    return this.#screen.objects.find(
      (own) =>
        own.label.toLowerCase() === "person" &&
        x >= own.x &&
        y >= own.y &&
        x <= own.x + own.width &&
        y <= own.y + own.height,
    );
  }

  #followEvents() {
    let shownKey = "";
    const load = async () => {
      /** @type {{events: StoredEvent[]}} */
      const { events } = await get("events", { camera: this.#id, limit: 30 }, this.#signal);
      const key = events.map((event) => event.id).join();
      if (key === shownKey || this.#recent.matches(":hover, :focus-within")) return;
      shownKey = key;
      this.#recent.replaceChildren(...events.map(cardOf));
    };
    repeat(load, this.#signal, 3000);
  }

  #editZones() {
    if (!this.#camera) return;
    const editor = new ZoneEditor(this.#screen, this.#camera, () => {
      this.#side.replaceChildren(this.#recent);
      this.update();
    });
    this.#side.replaceChildren(editor.element);
    this.update();
  }
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function cameraView(query, signal) {
  return new CameraView(query, signal);
}
