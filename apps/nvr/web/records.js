// How long a frame's boxes stand for, and over what gap a track's box is moved along.
const HOLD_MS = 600;
const BRIDGE_MS = 2500;

/** A camera's records over a stretch of time. */
export class Records {
  /** @type {{timeMs: number, record: FrameRecord}[]} */
  #entries = [];

  /** @param {FrameRecord} record */
  add(record, keepMs = Infinity) {
    const timeMs = Date.parse(record.utc);
    if (timeMs < this.latestMs - BRIDGE_MS) this.#entries = [];
    this.#entries.push({ timeMs, record });
    while (this.#entries[0].timeMs < timeMs - keepMs) this.#entries.shift();
  }

  get latestMs() {
    return this.#entries.at(-1)?.timeMs ?? 0;
  }

  /** What was in view, in fractions of the picture. @param {number} timeMs */
  objectsAt(timeMs) {
    const index = this.#entries.findLastIndex((entry) => entry.timeMs <= timeMs + 2);
    if (index < 0) return [];
    const before = this.#entries[index];
    const after = this.#entries.at(index + 1);
    const gapMs = (after?.timeMs ?? Infinity) - before.timeMs;
    const ageMs = Math.max(timeMs - before.timeMs, 0);
    const { width, height, objects } = before.record;
    return objects.flatMap((object) => {
      const followed = object.tracking_id !== undefined && gapMs < BRIDGE_MS;
      const next =
        followed && after?.record.objects.find((own) => own.tracking_id === object.tracking_id);
      if (!next && ageMs > HOLD_MS) return [];
      /** @param {"x" | "y" | "width" | "height"} key @param {number} whole */
      const at = (key, whole) =>
        (object[key] + (next ? ((next[key] - object[key]) * ageMs) / gapMs : 0)) / whole;
      return [
        {
          ...object,
          x: at("x", width),
          y: at("y", height),
          width: at("width", width),
          height: at("height", height),
        },
      ];
    });
  }
}
