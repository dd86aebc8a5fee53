// Draws boxes and outlines. The pen's origin is the picture's corner.

const COLOURS = ["#4cc2a7", "#f2b84b", "#6aa9ff", "#f2789f", "#b48cf2", "#9ad04f", "#ff9060"];
const OUTLINE_COLOURS = { line: "#ffe27a", zone: "#ffe27a", ignore: "#c3ccd8", ground: "#6aa9ff" };
const MARK_COLOUR = "#ff40ff";

/** @param {string} label */
function colourOf(label) {
  if (label === "person") return COLOURS[0];
  const sum = [...label].reduce((total, letter) => total + letter.charCodeAt(0), 0);
  return COLOURS[1 + (sum % (COLOURS.length - 1))];
}

export class Overlay {
  #pen;
  #size;
  #large;

  /** @param {CanvasRenderingContext2D} pen @param {{width: number, height: number}} size */
  constructor(pen, size, labelled = size.width > 480) {
    this.#pen = pen;
    this.#size = size;
    this.#large = labelled;
    Object.assign(pen, { font: "600 11px system-ui", lineJoin: "round" });
  }

  /** @param {FoundObject} object @param {boolean} marked It is what an event was about. */
  drawObject(object, marked) {
    const pen = this.#pen;
    const { width, height } = this.#size;
    const [x, y] = [object.x * width, object.y * height];
    pen.strokeStyle = marked ? MARK_COLOUR : colourOf(object.label);
    pen.lineWidth = marked ? 4 : this.#large ? 2 : 1.25;
    pen.strokeRect(x, y, object.width * width, object.height * height);
    const speed = object.speed_kmh === undefined ? "" : `· ${object.speed_kmh.toFixed(0)} km/h`;
    if (this.#large || marked)
      this.#drawTag([object.label, object.tracking_id, speed].join(" ").trim(), x - 1, y);
  }

  /** @param {Outline} outline @param {boolean} handles */
  drawOutline({ kind, points }, handles) {
    const pen = this.#pen;
    const corners = points.map(([x, y]) => [x * this.#size.width, y * this.#size.height]);
    if (corners.length === 0) return;
    pen.strokeStyle = OUTLINE_COLOURS[kind];
    pen.fillStyle = kind === "ignore" ? "#00000070" : "#ffe27a26";
    pen.lineWidth = this.#large ? 2 : 1.25;
    pen.setLineDash(kind === "ignore" ? [5, 4] : []);
    pen.beginPath();
    for (const [x, y] of corners) pen.lineTo(x, y);
    if (kind !== "line") pen.closePath();
    pen.fill();
    if (kind === "line" && corners.length === 2) this.#traceArrow(corners[0], corners[1]);
    pen.stroke();
    pen.setLineDash([]);
    pen.fillStyle = "#fff";
    for (const [x, y] of handles ? corners : []) pen.fillRect(x - 4, y - 4, 8, 8);
  }

  /** @param {Outline} outline @param {string} text */
  nameOutline({ kind, points }, text) {
    if (!text || !this.#large || points.length === 0) return;
    this.#pen.strokeStyle = OUTLINE_COLOURS[kind];
    this.#drawTag(text, points[0][0] * this.#size.width, points[0][1] * this.#size.height - 6);
  }

  /** @param {string} text @param {number} x @param {number} y */
  #drawTag(text, x, y) {
    const pen = this.#pen;
    const width = pen.measureText(text).width + 8;
    const [left, top] = [Math.max(Math.min(x, this.#size.width - width), 0), Math.max(y - 15, 0)];
    pen.fillStyle = pen.strokeStyle;
    pen.fillRect(left, top, width, 15);
    pen.fillStyle = "#0b0e12";
    pen.fillText(text, left + 4, top + 11);
  }

  /** Points the way that counts as "in". @param {number[]} from @param {number[]} to */
  #traceArrow(from, to) {
    const pen = this.#pen;
    pen.save();
    pen.translate((from[0] + to[0]) / 2, (from[1] + to[1]) / 2);
    pen.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]));
    pen.moveTo(0, 0);
    pen.lineTo(0, -16);
    pen.moveTo(-5, -10);
    pen.lineTo(0, -16);
    pen.lineTo(5, -10);
    pen.restore();
  }
}
