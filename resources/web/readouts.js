import { tables } from "./dom.js";
import { findNearest } from "./numbers.js";

/** @import { Drawing, Rect } from "./page_data.js" */

/**
 * @typedef {object} Readout
 * @property {string[]} lines
 * @property {number} x
 * @property {number} y
 * @property {string} outline an SVG path that highlights what the lines describe
 * @property {number[]} [sourceLines]
 */

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function formatCirclePath(x, y, radius) {
  const arc = `a${radius} ${radius} 0 1 0`;
  return `M${x - radius} ${y}${arc} ${2 * radius} 0${arc} ${-2 * radius} 0`;
}

/**
 * @param {NonNullable<Drawing["points"]>[number]} point
 * @returns {Readout}
 */
function describePoint([[x, y, radius], readout]) {
  return { lines: tables.readouts[readout], x, y, outline: formatCirclePath(x, y, radius + 5) };
}

/**
 * @param {NonNullable<Drawing["boxes"]>[number]} box
 * @returns {Readout}
 */
function describeBox([[left, top, right, bottom], readout, sourceLines]) {
  const outline = `M${left - 2} ${top}H${right + 2}V${bottom}H${left - 2}Z`;
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return { lines: tables.readouts[readout], x, y, outline, sourceLines };
}

/**
 * @param {NonNullable<Drawing["segments"]>[number]} segment
 * @returns {Readout}
 */
function describeSegment([[x1, y1, x2, y2], readout]) {
  const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
  return { lines: tables.readouts[readout], x, y, outline: `M${x1} ${y1}L${x2} ${y2}` };
}

/**
 * @param {Rect} ends
 * @param {DOMPoint} position
 */
function measureSegmentDistance([x1, y1, x2, y2], { x, y }) {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const projection = ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy || 1);
  const fraction = Math.min(1, Math.max(0, projection));
  return Math.hypot(x1 + fraction * dx - x, y1 + fraction * dy - y);
}

/**
 * @param {Rect} rect
 * @param {DOMPoint} position
 */
export function containsPosition([left, top, right, bottom], { x, y }) {
  return x >= left && x <= right && y >= top && y <= bottom;
}

/**
 * Prefers a marker to a label, a label to a line, and a line to the roofline's height.
 * @param {Drawing} drawing
 * @param {DOMPoint} position
 * @param {number} tolerance in pixels
 * @returns {Readout | undefined}
 */
export function findReadout(drawing, position, tolerance) {
  const { points = [], boxes = [], segments = [], plot, cursor } = drawing;
  const point = findNearest(
    [...points].reverse(),
    ([[x, y, radius]]) => Math.hypot(x - position.x, y - position.y) - radius,
    tolerance,
  );
  if (point) return describePoint(point);
  const box = boxes.find(([rect]) => containsPosition(rect, position));
  if (box) return describeBox(box);
  const segment = findNearest(segments, ([ends]) => measureSegmentDistance(ends, position), tolerance);
  if (segment) return describeSegment(segment);
  if (!plot || cursor === undefined || !containsPosition(plot, position)) return undefined;
  const sample = findNearest(tables.cursors[cursor], ([[x]]) => Math.abs(x - position.x));
  if (!sample) return undefined;
  const [[x, y], readout] = sample;
  const ring = containsPosition(plot, new DOMPoint(x, y)) ? formatCirclePath(x, y, 5) : "";
  return { lines: tables.readouts[readout], x, y, outline: `M${x} ${plot[1]}V${plot[3]}${ring}` };
}

/**
 * Returns each distinct readout once, for the keyboard.
 * @param {Drawing} drawing
 */
export function listReadouts({ points = [], boxes = [], segments = [] }) {
  const readouts = [
    ...points.map(describePoint),
    ...boxes.map(describeBox),
    ...segments.map(describeSegment),
  ];
  const seen = new Set();
  return readouts.filter(({ lines }) => !seen.has(lines) && seen.add(lines));
}
