import { get } from "./api.js";
import { midnightOf } from "./format.js";
import { useLoad } from "./hooks.js";
import { sharedSite } from "./outlines.js";
import { nowMs, status } from "./store.js";

/**
 * Today's counts, or those of a day up to a time. It gives a function that puts them into words for
 * a camera's lines and zones, by name.
 * @param {string | undefined} only A camera's id. @param {number} [untilMs]
 */
export function useTotals(only, untilMs) {
  const from = midnightOf(untilMs ?? nowMs());
  const query = { camera: only, from, to: untilMs, by: ["camera", "type", "zone", "direction"] };
  const { data, earlier, problem } = useLoad(
    (signal) => /** @type {Promise<Counts>} */ (get("counts", query, signal)),
    [query],
    2000,
  );
  const rows = problem ? undefined : (data ?? earlier)?.counts;
  /** @param {CameraStatus} camera @returns {Map<string, string>} */
  return (camera) => {
    if (!rows) return new Map();
    /** @param {Shape} shape @param {string} type */
    const count = ({ name }, type, direction = "") =>
      rows.find(
        (row) =>
          row.camera === camera.id &&
          row.zone === name &&
          row.type === type &&
          row.direction === direction,
      )?.count ?? 0;
    const shared = sharedSite(status(), camera);
    const totals = new Map();
    for (const line of [...shared.lines, ...camera.lines]) {
      const words = ["in", "out"].map(
        (way, at) => `${count(line, "crossing", way)} ${line.directions?.[at] ?? way}`,
      );
      totals.set(line.name, words.join(", "));
    }
    for (const zone of [...shared.zones, ...camera.zones])
      totals.set(zone.name, `${count(zone, "enter")} entered`);
    return totals;
  };
}
