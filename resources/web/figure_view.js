import { createElement, createSvgElement, getElement, lesson, setAttributes } from "./dom.js";
import { setParagraphs, tables, updateChildren } from "./dom.js";
import { findNearest, parseNumber } from "./numbers.js";
import { containsPosition, findReadout, listReadouts } from "./readouts.js";

/** @import { Drawing, Figure, Shape } from "./page_data.js" */
/** @import { Readout } from "./readouts.js" */

/** Below this width, in CSS pixels, the text of the wide layout would be too small. */
const minWideLayoutWidth = 620;

/** @param {Shape} shape */
function createShapeElement(shape) {
  const style = tables.styles[shape[0]];
  if (shape.length === 2) return createSvgElement("path", { ...style, d: shape[1] });
  // The fixed length keeps the layout where the browser substitutes another font.
  const [, text, x, y, textLength, angle] = shape;
  const attributes = { ...style, x, y, textLength, lengthAdjust: "spacingAndGlyphs" };
  const element = createSvgElement("text", attributes);
  if (angle) element.setAttribute("transform", `rotate(${angle} ${x} ${y})`);
  element.textContent = text;
  return element;
}

/** Shows one frame of a figure, with its readouts. */
export class FigureView {
  /** @type {((values: string[]) => void) | undefined} Set while a click on the plot is an answer. */
  onGuess;

  #element;
  #svg = createSvgElement("svg", { role: "img", tabindex: 0 });
  #shapeGroup = createSvgElement("g");
  #guessGroup = createSvgElement("g", { class: "guess" });
  #highlight = createSvgElement("path", { class: "highlight" });
  #readout = createElement("div", { className: "readout" });
  /** @type {Map<number, SVGElement>} */
  #shapeElements = new Map();
  /** @type {Drawing | undefined} */
  #drawing;
  #readoutIndex = -1;

  /** @param {string} id */
  constructor(id) {
    this.#element = getElement(id);
    this.#svg.append(this.#shapeGroup, this.#guessGroup, this.#highlight);
    this.#readout.setAttribute("role", "status");
    this.#element.append(this.#svg, this.#readout);
    const svg = this.#svg;
    svg.addEventListener("pointermove", (event) => this.#handlePointer(event));
    svg.addEventListener("pointerdown", (event) => this.#handlePointer(event));
    // A finger covers what it touches, so its readout stays after it is lifted.
    svg.addEventListener("pointerleave", (event) => {
      if (event.pointerType !== "touch") this.#showReadout();
    });
    svg.addEventListener("pointercancel", () => this.#showReadout());
    document.addEventListener("pointerdown", (event) => {
      if (!event.composedPath().includes(svg)) this.#showReadout();
    });
    svg.addEventListener("blur", () => this.#showReadout());
    svg.addEventListener("keydown", (event) => this.#handleKey(event));
    svg.addEventListener("click", (event) => {
      const guess = this.#findGuess(this.#toDrawingPosition(event));
      if (guess) this.onGuess?.([guess.column[1], guess.row[1]]);
    });
  }

  /**
   * @param {Figure | undefined} figure undefined hides the view
   * @param {number} availableWidth in CSS pixels
   */
  showFrame(figure, availableWidth, frameIndex = 0) {
    this.#element.hidden = !figure;
    this.#element.classList.toggle("clickable", Boolean(this.onGuess));
    if (!figure) return;
    const isNarrow = availableWidth < minWideLayoutWidth;
    const frame = figure.frames[frameIndex];
    const drawing = tables.drawings[frame.layouts[isNarrow ? 1 : 0]];
    if (drawing === this.#drawing) return;
    this.#drawing = drawing;
    this.#element.classList.toggle("narrow", isNarrow);
    /** @type {Set<Element>} */
    const elements = new Set();
    const texts = [];
    for (let run = 0; run < drawing.shapes.length; run += 2) {
      const end = drawing.shapes[run] + drawing.shapes[run + 1];
      for (let index = drawing.shapes[run]; index < end; index++) {
        const shape = tables.shapes[index];
        const element = this.#shapeElements.get(index) ?? createShapeElement(shape);
        this.#shapeElements.set(index, element);
        elements.delete(element); // a repeated shape is painted at its last position
        elements.add(element);
        if (shape.length > 2) texts.push(shape[1]);
      }
    }
    updateChildren(this.#shapeGroup, elements);
    setAttributes(this.#svg, {
      viewBox: `0 0 ${drawing.width} ${drawing.height}`,
      "aria-label": `${figure.name}. ${figure.description ?? texts.join(" ")}`,
    });
    this.#readoutIndex = -1;
    this.#showReadout();
  }

  /**
   * Returns whether the mark is on the chart.
   * @param {number[]} values the intensity and the rate; anything else removes the mark
   */
  markGuess(values) {
    this.#guessGroup.replaceChildren();
    const scales = this.#drawing?.scales;
    if (!scales || this.#element.hidden) return false;
    const [x, y] = scales.map((scaleIndex, axis) => {
      /** @param {[number, string]} entry */
      const getRatio = ([, text]) => {
        const value = parseNumber(text, lesson.decimalSeparator);
        return Math.max(value / values[axis], values[axis] / value);
      };
      return values[axis] > 0 ? findNearest(tables.scales[scaleIndex], getRatio, 1.2)?.[0] : undefined;
    });
    if (x === undefined || y === undefined) return false;
    const cross = `M${x} ${y - 2}l5-5 2 2-5 5 5 5-2 2-5-5-5 5-2-2 5-5-5-5 2-2Z`;
    this.#guessGroup.append(createSvgElement("path", { d: cross }));
    return true;
  }

  /** @param {MouseEvent} event */
  #toDrawingPosition(event) {
    const bounds = this.#svg.getBoundingClientRect();
    const zoom = bounds.width / (this.#drawing?.width ?? 1);
    return new DOMPoint((event.clientX - bounds.left) / zoom, (event.clientY - bounds.top) / zoom);
  }

  /** @param {DOMPoint} position */
  #findGuess(position) {
    const { scales, plot } = this.#drawing ?? {};
    if (!this.onGuess || !scales || !plot || !containsPosition(plot, position)) return undefined;
    const column = findNearest(tables.scales[scales[0]], ([x]) => Math.abs(x - position.x));
    const row = findNearest(tables.scales[scales[1]], ([y]) => Math.abs(y - position.y));
    return column && row && { column, row, plot };
  }

  /** @param {PointerEvent} event */
  #handlePointer(event) {
    if (!this.#drawing) return;
    const isTouch = event.pointerType === "touch";
    const position = this.#toDrawingPosition(event);
    const guess = this.#findGuess(position);
    if (guess) {
      const [[x], [y], [left, top, right, bottom]] = [guess.column, guess.row, guess.plot];
      const outline = isTouch ? "" : `M${x} ${top}V${bottom}M${left} ${y}H${right}`;
      return this.#showReadout({ lines: [], x, y, outline });
    }
    const readout = findReadout(this.#drawing, position, isTouch ? 14 : 4);
    this.#showReadout(readout && { ...readout, x: position.x, y: position.y });
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    if (event.key === "Escape") this.#showReadout();
    const readouts = this.#drawing ? listReadouts(this.#drawing) : [];
    if (readouts.length === 0 || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
    event.preventDefault();
    const index = this.#readoutIndex + (event.key === "ArrowDown" ? 1 : -1);
    this.#readoutIndex = Math.min(readouts.length - 1, Math.max(0, index));
    this.#showReadout(readouts[this.#readoutIndex]);
  }

  /** @param {Readout} [readout] undefined hides the readout */
  #showReadout(readout) {
    setParagraphs(this.#readout, readout?.lines ?? []);
    this.#highlight.setAttribute("d", readout?.outline ?? "");
    const code = getElement("code");
    for (const line of code.querySelectorAll(".highlighted")) line.className = "";
    for (const line of readout?.sourceLines ?? []) code.children[line - 1]?.classList.add("highlighted");
    if (!readout || !this.#drawing) return;
    const gap = 28;
    const width = this.#element.clientWidth;
    const zoom = width / this.#drawing.width;
    const { offsetWidth, offsetHeight, style } = this.#readout;
    const above = readout.y * zoom - gap - offsetHeight;
    style.left = `${Math.max(0, Math.min(readout.x * zoom - offsetWidth / 2, width - offsetWidth))}px`;
    style.top = `${above >= 0 ? above : readout.y * zoom + gap}px`;
  }
}
