import { h } from "preact";
import { get } from "./api.js";
import { box, choiceField, emptyState, problemText } from "./controls.js";
import { CountsChart } from "./counts-chart.js";
import { choiceFilter, refine, timeFilters } from "./filters.js";
import { dateTimeText, midnightOf, timeZone, validTime } from "./format.js";
import { useLoad, useScrollPlace } from "./hooks.js";
import { nameOf, nowMs, state, status, withQuery } from "./store.js";

/** A sum over several types would count one visit more than once. */
const TYPES = [
  ["crossing", "Crossings"],
  ["enter", "Entries"],
  ["rule", "Alerts"],
  ["object", "Objects seen"],
  ["leave", "Exits"],
  ["dwell", "Long stays"],
  ["stationary", "Stops"],
  ["offline", "Outages"],
];
const DAYS = [
  ["1", "Today"],
  ["7", "7 days"],
  ["30", "30 days"],
  ["365", "A year"],
  ["", "From and to…"],
];
const PERIODS = [
  ["", "Automatic"],
  ["1m", "Minute"],
  ["15m", "15 minutes"],
  ["1h", "Hour"],
  ["1d", "Day"],
];
const SPLITS = [
  ["", "Place"],
  ["class", "Class"],
  ["camera", "Camera"],
];
const MOST_ROWS = 200;

/** What the address asks for, with defaults that suit the counts that there are. @param {CountRow[]} known */
function questionOf(known) {
  const { camera, zone, class: label, days = "1", ...rest } = state.query;
  const fitting = known.filter(
    (row) => (!zone || row.zone === zone) && (!camera || row.camera === camera),
  );
  const usual = TYPES.find(([own]) => fitting.some((row) => row.type === own)) ?? TYPES[0];
  const to = validTime(rest.to) ?? midnightOf(nowMs(), 1);
  const from = validTime(rest.from) ?? midnightOf(to - 1, 1 - (Number(days) || 1));
  const hours = (to - from) / 3_600_000;
  const period =
    rest.period ?? (hours <= 2 ? "1m" : hours <= 25 ? "15m" : hours <= 200 ? "1h" : "1d");
  return { filters: { camera, zone, class: label, type: rest.type ?? usual[0], from, to }, period };
}

/** @param {CountRow} row */
function seriesOf(row) {
  const direction = row.direction_name ?? row.direction;
  if (row.zone === undefined) return (row.class ?? nameOf(row.camera)) || "None";
  // Cameras may have lines of one name.
  const camera = status().cameras.length > 1 && !state.query.camera ? nameOf(row.camera) : "";
  return [camera, row.zone, direction].filter(Boolean).join(" · ") || "All";
}

/** @param {CountRow[]} rows */
const sumOf = (rows) => rows.reduce((sum, row) => sum + row.count, 0);

/** @param {CountRow[]} rows */
function tableOf(rows) {
  const largest = rows.toSorted((one, other) => other.count - one.count).slice(0, MOST_ROWS);
  const body = largest.map((row) => {
    const { camera, zone, class: label, type, from, to } = row;
    const href = withQuery("#/events", { camera, zone, class: label, type, from, to });
    const cells = [nameOf(camera), zone, row.direction_name ?? row.direction, label];
    return h(
      "tr",
      { key: JSON.stringify([camera, zone, label, row.direction]) },
      cells.map((text) => h("td", null, text)),
      h(
        "td",
        null,
        h(
          "a",
          { href, title: "Show the events that are still stored" },
          row.count.toLocaleString(),
        ),
      ),
    );
  });
  const head = ["Camera", "Place", "Direction", "Class", "Count"].map((text) =>
    h("th", null, text),
  );
  return box(
    "panel",
    h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, body)),
    rows.length > MOST_ROWS && box("quiet", `The largest ${MOST_ROWS}. The CSV file has all.`),
  );
}

/** @param {CountRow[]} known @param {{type: string, from: number, to: number}} asked */
function filtersOf(known, { type, from, to }) {
  const { query } = state;
  /** @param {"camera" | "zone" | "class"} key */
  const values = (key) => known.flatMap((row) => row[key] || []).sort();
  /** @param {string} key @param {string} value */
  const bind = (key, value = query[key] ?? "") => ({
    value,
    set: (/** @type {string} */ own) => refine({ [key]: own }),
  });
  const custom = Boolean(query.from || query.to);
  const days = {
    value: custom ? "" : (query.days ?? "1"),
    set: (/** @type {string} */ own) =>
      refine({ days: own, period: "", ...(own ? { from: "", to: "" } : { from, to }) }),
  };
  return box(
    "filters",
    choiceField("What", bind("type", type), TYPES),
    choiceFilter("Camera", "camera", values("camera")),
    choiceFilter("Place", "zone", values("zone")),
    choiceFilter("Class", "class", values("class")),
    choiceField("When", days, DAYS),
    choiceField("Period", bind("period"), PERIODS),
    choiceField("Colour by", bind("split"), SPLITS),
    custom && timeFilters(),
  );
}

export function CountsView() {
  /** @type {(query: Query, signal: AbortSignal) => Promise<Counts>} */
  const count = (query, signal) => get("counts", query, signal);
  const all = useLoad((signal) => count({}, signal), [], 10_000);
  const known = all.data?.counts ?? [];
  const { filters, period } = questionOf(known);
  const { camera, from, to, type } = filters;
  const by = state.query.split || ["camera", "zone", "direction"];
  const { data, problem = all.problem } = useLoad(
    async (signal) =>
      all.data &&
      Promise.all([
        count(filters, signal),
        count({ ...filters, period, tz: timeZone, by }, signal),
        count({ camera, from, to, type: "offline" }, signal),
      ]),
    [filters, period, by, Boolean(all.data)],
    5000,
  );
  useScrollPlace(data !== undefined || problem !== undefined);
  const form = filtersOf(known, filters);
  if (!data) return box("stack", form, problemText(problem) ?? emptyState("Counting…"));

  const [{ counts: rows }, overTime, { counts: outages }] = data;
  const { dropped_events: dropped } = status();
  const csv = withQuery("api/counts", { ...filters, period, tz: timeZone, format: "csv" });
  const title = TYPES.find(([own]) => own === type)?.[1] ?? type;
  const cautions = [
    type !== "offline" && outages.length > 0 && `Outages in this time: ${sumOf(outages)}.`,
    dropped > 0 && `Events that could not be stored since the NVR started: ${dropped}.`,
  ].filter(Boolean);
  const summary = box(
    "row",
    h("strong", { class: "total" }, sumOf(rows).toLocaleString()),
    h("h2", { class: "grow" }, title),
    h("a", { class: "button", href: csv, download: "" }, "Download CSV"),
  );
  return box(
    "stack",
    form,
    problemText(problem),
    box(
      "panel stack",
      summary,
      box("quiet", `${dateTimeText(from)} to ${dateTimeText(to - 1)}`),
      cautions.length > 0 &&
        h("p", { class: "caution" }, `${cautions.join(" ")} Counts may be low.`),
      rows.length > 0
        ? h(CountsChart, { counts: overTime, daily: period === "1d", nameOf: seriesOf })
        : emptyState("Nothing was counted", "To count, open a camera and draw a line or a zone."),
    ),
    rows.length > 0 && tableOf(rows),
  );
}
