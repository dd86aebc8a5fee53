import { h } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { dayText, inputTime } from "./format.js";
import { useLoad } from "./hooks.js";

/** @import {Chart} from "chart.js" */

const COLOURS = ["#4cc2a7", "#f2b84b", "#6aa9ff", "#f2789f", "#b48cf2", "#9ad04f", "#ff9060"];
const OTHERS = { label: "Others", backgroundColor: "#93a0b1" };

/**
 * The largest series, by name so that their colours stay, and the rest as one.
 * @param {Counts} counts @param {(row: CountRow) => string} nameOf
 */
function datasetsOf({ counts, edges_ms: edges }, nameOf) {
  const places = new Map(edges.map((edge, at) => [edge, at]));
  const zeros = () => edges.slice(1).map(() => 0);
  /** @type {Map<string, {label: string, data: number[], total: number}>} */
  const series = new Map();
  for (const row of counts) {
    const label = nameOf(row);
    const own = series.get(label) ?? { label, data: zeros(), total: 0 };
    own.data[places.get(row.from) ?? 0] += row.count;
    own.total += row.count;
    series.set(label, own);
  }
  const ranked = [...series.values()].sort((one, other) => other.total - one.total);
  const rest = ranked.splice(COLOURS.length);
  const data = zeros().map((_, at) => rest.reduce((sum, own) => sum + own.data[at], 0));
  return [
    ...ranked
      .sort((one, other) => one.label.localeCompare(other.label))
      .map(({ label, data }, at) => ({ label, data, backgroundColor: COLOURS[at] })),
    ...(rest.length > 0 ? [{ ...OTHERS, data }] : []),
  ];
}

/** @param {number[]} edges @param {boolean} daily */
function labelsOf(edges, daily) {
  const oneDay = dayText(edges[0]) === dayText(edges[edges.length - 1] - 1);
  return edges.slice(0, -1).map((edge) => {
    const clock = inputTime(edge).slice(11, 16);
    return daily ? dayText(edge) : oneDay ? clock : `${dayText(edge)}, ${clock}`;
  });
}

/** @param {{counts: Counts, daily: boolean, nameOf: (row: CountRow) => string}} props */
export function CountsChart({ counts, daily, nameOf }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const chart = useRef(/** @type {Chart<"bar"> | null} */ (null));
  // It is most of the page's bytes, so it is fetched only here.
  const { data: library } = useLoad(() => import("chart.js/auto"), []);
  useEffect(() => {
    if (!library || !canvas.current) return undefined;
    const { default: Chart } = library;
    Object.assign(Chart.defaults, { color: "#93a0b1", borderColor: "#2a3340" });
    chart.current = new Chart(canvas.current, {
      type: "bar",
      data: { datasets: [] },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        plugins: { legend: { position: "bottom", labels: { boxWidth: 12 } } },
        scales: {
          x: {
            stacked: true,
            grid: { display: false },
            ticks: { maxRotation: 0, autoSkipPadding: 16 },
          },
          y: { stacked: true, ticks: { precision: 0 } },
        },
      },
    });
    return () => chart.current?.destroy();
  }, [library]);
  useEffect(() => {
    if (!chart.current) return;
    const { data } = chart.current;
    data.labels = labelsOf(counts.edges_ms, daily);
    // A series that the user has hidden stays so only as the same object.
    data.datasets = datasetsOf(counts, nameOf).map((own) =>
      Object.assign(data.datasets.find(({ label }) => label === own.label) ?? {}, own),
    );
    chart.current.update();
  }, [library, counts]);
  return h(
    "div",
    { class: "chart" },
    h("canvas", { ref: canvas, role: "img", "aria-label": "Counts over time" }),
  );
}
