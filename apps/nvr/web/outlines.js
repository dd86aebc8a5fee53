// A site's shapes as the page draws and edits them, and back.

/** @param {string} text @param {CameraStatus} camera @returns {Point[]} */
function pointsIn(text, camera) {
  const { width, height } = camera.substream ?? camera.stream;
  const values = text
    .split(",")
    .map((own, at) => parseFloat(own) / (own.includes("%") ? 100 : at % 2 ? height : width));
  return values.flatMap((x, at) => (at % 2 ? [] : [[x, values[at + 1]]]));
}

/** @param {Site} site @param {CameraStatus} camera @returns {Outline[]} */
export function outlinesOf(site, camera) {
  /** @param {OutlineKind} kind @param {Shape} shape @param {string[]} metres @returns {Outline} */
  const outline = (kind, shape, metres = []) => ({
    kind,
    shape: { ...shape },
    points: pointsIn(shape.points, camera),
    metres,
  });
  const marks = site.ground.replace(/\s*([,=])\s*/g, "$1").split(/[\s;]+/);
  return [
    ...site.lines.map((shape) => outline("line", shape)),
    ...site.zones.map((shape) => outline("zone", shape)),
    ...site.ignore.map((points) => outline("ignore", { name: "", points })),
    ...marks.filter(Boolean).map((mark) => {
      const [points, metres] = mark.split("=");
      return outline("ground", { name: "", points }, metres.split(","));
    }),
  ];
}

/** The part of the job's own site that holds for a camera. @param {Site} job @param {CameraStatus} camera */
export function sharedSite(job, camera) {
  /** @template T @param {string} key @param {T[]} list */
  const on = (key, list) => (camera.off.includes(key) ? [] : list);
  return {
    lines: on("lines", job.lines),
    zones: on("zones", job.zones),
    rules: on("rules", job.rules),
    ignore: on("ignore", job.ignore),
    ground: camera.ground || camera.off.includes("ground") ? "" : job.ground,
  };
}

/** What is drawn over video that is only watched. @param {Site} job @param {CameraStatus} camera */
export function shownOutlines(job, camera) {
  return [...outlinesOf(sharedSite(job, camera), camera), ...outlinesOf(camera, camera)].filter(
    (outline) => outline.kind !== "ground",
  );
}

/** A shape keeps the text of its points until this is called. @param {Outline} outline */
export function notePoints(outline) {
  outline.shape.points = outline.points
    .flat()
    .map((value) => `${Number((100 * value).toFixed(3))}%`)
    .join(",");
}

/** @param {Outline[]} outlines */
export function siteOf(outlines) {
  /** @param {OutlineKind} kind */
  const all = (kind) => outlines.filter((outline) => outline.kind === kind);
  return {
    lines: all("line").map(({ shape }) => shape),
    zones: all("zone").map(({ shape }) => shape),
    ignore: all("ignore").map(({ shape }) => shape.points),
    ground: all("ground")
      .map(({ shape, metres }) => `${shape.points}=${metres.join(",")}`)
      .join(" "),
  };
}
