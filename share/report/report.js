// Builds the page from the studies that it holds. Names only ever become text nodes.

/* global Chart */

// They stay apart in grey, and for people who confuse red and green.
const COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555"];
const MOST_ROWS = 200;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

const heading = (text) => element("h2", {}, text);
const remark = (text) => element("p", { className: "remark" }, text);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const unique = (values) => [...new Set(values)];
const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** The first `wordColumns` are set to the left. */
function table(head, rows, wordColumns = 1) {
  const cells = (tag, row) =>
    row.map((cell, i) =>
      element(
        tag,
        { className: i < wordColumns ? "words" : "" },
        typeof cell === "number" ? number(cell) : cell,
      ),
    );
  const body = rows.map((row) =>
    element("tr", { className: row.total ? "total" : "" }, cells("td", row)),
  );
  return element(
    "div",
    { className: rows.length < 16 ? "scroll short" : "scroll" },
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, cells("th", head))),
      element("tbody", {}, body),
    ),
  );
}

const asTotal = (row) => Object.assign(row, { total: true });

function duration(seconds) {
  if (seconds < 100) return `${number(seconds, seconds < 10 && seconds % 1 ? 1 : 0)} s`;
  const [minutes, rest] = [Math.floor(Math.round(seconds) / 60), Math.round(seconds) % 60];
  if (minutes < 60) return `${minutes} min${rest ? ` ${rest} s` : ""}`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}

/** On the study's clock if it has one, and else from the start of the video. */
function time(study, seconds, { date = false, exact = true } = {}) {
  const text = new Date(1000 * seconds).toISOString();
  const clock = text.slice(11, exact && study.period % 1 ? 21 : exact ? 19 : 16);
  if (study.clock) return date ? `${text.slice(0, 10)} ${clock}` : clock;
  return Math.floor(seconds / 3600) + clock.slice(2);
}

function periodName(study, bin) {
  const date = Math.floor(study.from / 86400) !== Math.floor(study.to / 86400);
  return time(study, bin.from, {
    date,
    exact: !study.clock || bin.from % 60 !== 0 || study.period < 60,
  });
}

const isWhole = (study, bin) => bin.seen > 0.99 * study.period;

/** The sum of the counts whose first cells are these. */
function countOf(bins, list, ...start) {
  const rows = bins.flatMap((bin) => bin[list]);
  return sum(
    rows
      .filter((row) => start.every((cell, i) => cell === null || row[i] === cell))
      .map((row) => row[3]),
  );
}

function labelsIn(bins, list, name = null) {
  const rows = bins.flatMap((bin) => bin[list]).filter((row) => name === null || row[0] === name);
  return unique(rows.map((row) => row[2])).sort();
}

/** Of pairs of a value and how often it came. Percentiles are by nearest rank. */
function statistics(pairs) {
  const sorted = [...pairs].sort((a, b) => a[0] - b[0]);
  const count = sum(sorted.map((pair) => pair[1]));
  const at = (share) => {
    let passed = 0;
    return sorted.find((pair) => (passed += pair[1]) >= share * count - 1e-9)[0];
  };
  return { count, at, mean: sum(sorted.map(([value, times]) => value * times)) / count };
}

const drawings = [];

function chart(labels, datasets, xTitle, yTitle, plugins = []) {
  const canvas = element("canvas", { role: "img", ariaLabel: `${yTitle} by ${xTitle}` });
  const axis = (text) => ({ title: { display: true, text } });
  drawings.push(
    () =>
      new Chart(canvas, {
        type: labels.length > 100 ? "line" : "bar",
        data: {
          labels,
          datasets: datasets.map((own, i) => {
            const color = COLORS[i % COLORS.length];
            return {
              backgroundColor: color,
              borderColor: color,
              pointRadius: 0,
              maxBarThickness: 48,
              ...own,
            };
          }),
        },
        options: {
          animation: false,
          maintainAspectRatio: false,
          devicePixelRatio: 3,
          scales: {
            x: {
              ...axis(xTitle),
              grid: { display: false },
              ticks: { maxRotation: 0, autoSkipPadding: 12 },
            },
            y: { ...axis(yTitle), beginAtZero: true, ticks: { precision: 0 } },
          },
          plugins: { legend: { display: datasets.length > 1 } },
        },
        plugins,
      }),
  );
  return element("div", { className: "chart" }, canvas);
}

/** `columns` have a name, and a function that counts in some bins. */
function overTime(study, columns, what) {
  const names = study.bins.map((bin) => periodName(study, bin) + (isWhole(study, bin) ? "" : "*"));
  const datasets = columns.map(({ name, count }) => ({
    label: name,
    data: study.bins.map((bin) => (bin.seen > 0 ? count([bin]) : null)),
  }));
  return [
    chart(names, datasets, `Start of period (${duration(study.period)})`, what),
    !study.bins.every((bin) => isWhole(study, bin)) &&
      remark("* The footage covers only part of this period, so its count is low."),
  ];
}

function directionsOf(line) {
  return ["in", "out"].map((key, i) => ({ key, name: line.directions[i] ?? key }));
}

function lineColumns(line, named = (name) => name) {
  return directionsOf(line).map(({ key, name }) => ({
    name: named(name),
    count: (bins) => countOf(bins, "counts", line.name, key),
  }));
}

const zoneColumn = (zone) => ({
  name: zone.name,
  count: (bins) => countOf(bins, "counts", zone.name, "enter"),
});
const allLineColumns = (study) =>
  study.lines.flatMap((line) => lineColumns(line, (name) => `${line.name}: ${name}`));

function lineSection(study, line) {
  const row = (label) => {
    const counts = ["in", "out"].map((key) => countOf(study.bins, "counts", line.name, key, label));
    return [label ?? "All classes", ...counts, sum(counts)];
  };
  const crossings = study.bins
    .flatMap((bin) => bin.counts)
    .filter((own) => own[0] === line.name && own[1] !== "rule");
  const labels = unique(crossings.map((own) => own[2])).sort();
  return [
    heading(`Crossings of ${line.name}`),
    overTime(study, lineColumns(line), "Crossings"),
    table(
      ["Class", ...directionsOf(line).map((own) => own.name), "Both ways"],
      [...labels.map(row), ...(labels.length === 1 ? [] : [asTotal(row(null))])],
    ),
  ];
}

function zoneSection(study) {
  const seen = sum(study.bins.map((bin) => bin.seen));
  const rows = study.zones.map((zone) => {
    const stays = statistics(zone.stays);
    const times = [0.5, 1].map((share) => (stays.count ? duration(stays.at(share)) : "–"));
    return [
      zone.name,
      zoneColumn(zone).count(study.bins),
      number(zone.presentSeconds / seen, 2),
      zone.most,
      ...times,
    ];
  });
  return [
    heading("Zones"),
    overTime(study, study.zones.map(zoneColumn), "Entries"),
    table(
      ["Zone", "Entries", "Mean occupancy", "Most at once", "Median stay", "Longest stay"],
      rows,
    ),
    remark("A stay counts once it has ended."),
  ];
}

function movementSection(study) {
  const names = study.zones.map((zone) => zone.name);
  const labels = labelsIn(study.bins, "movements");
  const count = (...start) => countOf(study.bins, "movements", ...start);
  const pairs = names
    .flatMap((from) => names.map((to) => [from, to]))
    .filter((pair) => count(...pair) > 0);
  pairs.sort((a, b) => count(...b) - count(...a));
  const byClass = labels.length > 1 ? labels : [];
  const row = (name, from, to) => [
    ...name,
    ...byClass.map((label) => count(from, to, label)),
    count(from, to),
  ];
  return [
    heading("Movements"),
    table(
      ["From", "To", ...byClass, "Total"],
      [...pairs.map((pair) => row(pair, ...pair)), asTotal(row(["All", ""], null, null))],
      2,
    ),
    remark(
      "A movement is an object that enters one zone, and then another. Pairs with none are left out.",
    ),
  ];
}

function speedChart(pairs) {
  const { at } = statistics(pairs);
  const step = [0.2, 0.5, 1, 2, 5, 10].find((own) => at(0.99) / own < 30) ?? 20;
  const data = Array.from({ length: Math.floor(at(0.99) / step) + 2 }, () => 0);
  for (const [kmh, times] of pairs)
    data[Math.min(Math.floor(kmh / step + 1e-9), data.length - 1)] += times;
  const edge = (i) => number(i * step, step < 1 ? 1 : 0);
  const labels = data.map((_, i) =>
    i + 1 < data.length ? `${edge(i)}–${edge(i + 1)}` : `${edge(i)}+`,
  );
  const marker = {
    id: "percentile",
    afterDatasetsDraw({ ctx, chartArea: { left, width, top, bottom } }) {
      const x = left + (at(0.85) / step / data.length) * width;
      ctx.save();
      ctx.fillStyle = COLORS[5];
      ctx.fillRect(x - 1, top, 2, bottom - top);
      ctx.font = "bold 12px sans-serif";
      ctx.textAlign = x < left + 0.75 * width ? "left" : "right";
      ctx.fillText(`  85%: ${number(at(0.85), 1)} km/h  `, x, top + 12);
      ctx.restore();
    },
  };
  return chart(labels, [{ data }], "Speed (km/h)", "Objects", [marker]);
}

const speedsOf = (study, wanted) => study.speeds.filter(wanted).flatMap((own) => own.kmh);
const trackSpeeds = (study) => speedsOf(study, (own) => !own.line);

function speedSection(study) {
  const all = trackSpeeds(study);
  if (all.length === 0)
    return [heading("Speeds"), element("p", {}, "No moving object could be measured.")];
  const row = (name, pairs) => {
    const { count, mean, at } = statistics(pairs);
    return [name, count, ...[mean, at(0.5), at(0.85), at(1)].map((kmh) => number(kmh, 1))];
  };
  const rows = study.speeds.filter((own) => !own.line).map((own) => row(own.label, own.kmh));
  if (rows.length > 1) rows.push(asTotal(row("All classes", all)));
  for (const line of study.lines) {
    for (const { key, name } of directionsOf(line)) {
      const pairs = speedsOf(study, (own) => own.line === line.name && own.direction === key);
      if (pairs.length > 0) rows.push(row(`At ${line.name}: ${name}`, pairs));
    }
  }
  return [
    heading("Speeds"),
    speedChart(all),
    table(["km/h", "Measured", "Mean", "Median", "85th percentile", "Fastest"], rows),
    remark(
      "85% of the objects were no faster than the 85th percentile. An object's speed is the one at which it covered " +
        "most of its way, and a line's is that at the crossing. Speeds are estimated from the picture, and depend on " +
        "the ground points that were given.",
    ),
  ];
}

function ruleSection(study) {
  const fired = study.bins.flatMap((bin) => bin.counts).filter((row) => row[1] === "rule");
  const rows = unique(fired.map((row) => row[0])).map((name) => [
    name,
    countOf(study.bins, "counts", name, "rule"),
  ]);
  return rows.length > 0 && [heading("Rules"), table(["Rule", "Times fired"], rows)];
}

function pictureSection(study) {
  const figure = (jpeg, alt, caption) =>
    element(
      "figure",
      {},
      element("img", { src: `data:image/jpeg;base64,${jpeg}`, alt }),
      element("figcaption", {}, caption),
    );
  const shown =
    study.pathsShown < study.pathsSeen ? `An even sample of ${study.pathsShown} of the` : "The";
  return [
    heading("Paths and heat map"),
    figure(
      study.paths,
      "Paths",
      `${shown} ${number(study.pathsSeen)} paths. Colour shows the direction of travel.`,
    ),
    figure(
      study.heat,
      "Heat map",
      "Where objects spent their time, from purple (little) to yellow (most).",
    ),
  ];
}

const missingSeconds = (study) =>
  Math.max(study.to - study.from - sum(study.bins.map((bin) => bin.seen)), 0);

function footageSection(study) {
  const rows = study.gaps.map((gap) => [
    time(study, gap.from, { date: true }),
    gap.reason || "The video has no frames here.",
    gap.to > gap.from ? duration(gap.to - gap.from) : "until the end",
  ]);
  return [
    heading("Missing footage"),
    rows.length > 0
      ? table(["From", "Cause", "Length"], rows, 2)
      : element("p", {}, "There are no gaps."),
    study.moreGaps > 0 && element("p", {}, `There are ${number(study.moreGaps)} more gaps.`),
    remark(`A model looked at ${number(study.inferred)} of the ${number(study.frames)} frames.`),
  ];
}

function periodSection(study) {
  const columns = [...allLineColumns(study), ...study.zones.map(zoneColumn)];
  if (columns.length === 0 || study.bins.length < 2 || study.bins.length > MOST_ROWS) return [];
  const row = (name, bins, covered) => [
    name,
    covered,
    ...columns.map(({ count }) => (sum(bins.map((bin) => bin.seen)) > 0 ? count(bins) : "–")),
  ];
  const rows = study.bins.map((bin) =>
    row(periodName(study, bin), [bin], `${number((100 * bin.seen) / study.period)}%`),
  );
  return [
    heading("Counts for each period"),
    table(
      ["Start", "Footage", ...columns.map((own) => own.name)],
      [...rows, asTotal(row("All", study.bins, ""))],
    ),
  ];
}

function keyFigures(study) {
  const figures = [
    [number(sum(Object.values(study.tracks))), "objects tracked"],
    ...allLineColumns(study)
      .slice(0, 4)
      .map(({ name, count }) => [number(count(study.bins)), name]),
  ];
  const speeds = trackSpeeds(study);
  if (speeds.length > 0)
    figures.push([number(statistics(speeds).at(0.85), 1), "km/h, 85th percentile"]);
  return element(
    "div",
    { className: "figures" },
    figures.map(([value, name]) => element("div", {}, element("b", {}, value), name)),
  );
}

function warningsOf(study) {
  const gaps =
    study.gaps.length > 0 &&
    `${duration(missingSeconds(study))} of footage is missing, as listed below.`;
  return [study.cutShort && `This input is not covered to its end. ${study.cutShort}`, gaps].filter(
    Boolean,
  );
}

function spanOf(study) {
  if (study.frames === 0) return "No frames";
  const length = duration(study.to - study.from);
  if (!study.clock) return `${length} of video. Times count from its start.`;
  const [from, to] = [study.from, study.to].map((own) => time(study, own, { date: true }));
  return `${from} to ${to} (${study.clock}), ${length}`;
}

function article(study) {
  const counted = study.frames > 0 && [
    keyFigures(study),
    study.lines.map((line) => lineSection(study, line)),
    study.zones.length > 0 && zoneSection(study),
    study.zones.length > 1 && movementSection(study),
    study.hasGround && speedSection(study),
    ruleSection(study),
    study.paths && pictureSection(study),
    periodSection(study),
  ];
  const classes = Object.entries(study.tracks).map(([label, count]) => `${label} ${number(count)}`);
  return element(
    "article",
    {},
    element("h1", {}, study.source),
    element("p", {}, spanOf(study)),
    warningsOf(study).map((text) => element("p", { className: "warning" }, text)),
    counted,
    footageSection(study),
    remark(
      `Counted automatically by Vidette.${classes.length > 0 ? ` Objects tracked: ${classes.join(", ")}.` : ""} ` +
        "An object that is lost from view and found again may be tracked twice.",
    ),
  );
}

function overview(studies) {
  const names = unique(
    studies.flatMap((study) => allLineColumns(study).map((own) => own.name)),
  ).slice(0, 6);
  const counts = (study) =>
    names.map(
      (name) =>
        allLineColumns(study)
          .find((own) => own.name === name)
          ?.count(study.bins) ?? "–",
    );
  const rows = studies.map((study) => [
    study.source,
    duration(study.to - study.from) + (warningsOf(study).length > 0 ? ", incomplete" : ""),
    ...counts(study),
  ]);
  const totals = names.map((_, i) => sum(rows.map((row) => Number(row[2 + i]) || 0)));
  const length = duration(sum(studies.map((study) => study.to - study.from)));
  return element(
    "article",
    {},
    element("h1", {}, `${studies.length} inputs`),
    table(["Input", "Footage", ...names], [...rows, asTotal(["All", length, ...totals])]),
  );
}

const studies = JSON.parse(document.getElementById("studies").textContent);
// A reader has no use for the folder that a file was in.
const shortNames = studies.map(
  ({ source }) => /^[^:]*\/([^/]+\.\w{2,5})$/.exec(source)?.[1] ?? source,
);
if (unique(shortNames).length === studies.length)
  studies.forEach((study, i) => (study.source = shortNames[i]));
if (studies.length === 1) document.title = studies[0].source;
document.body.append(...(studies.length > 1 ? [overview(studies)] : []), ...studies.map(article));
for (const draw of drawings) draw();
