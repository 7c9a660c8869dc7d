// The JSON that ui/lesson/web writes into a page. Coordinates are pixels of a drawing.

/** A path, or a text with its origin, width and rotation in degrees. */
export type Shape =
  | [style: number, path: string]
  | [style: number, text: string, x: number, y: number, width: number, angle?: number];

export type Rect = [left: number, top: number, right: number, bottom: number];

/** Pixel positions along one axis with their values, by ascending value. */
export type Scale = [position: number, value: string][];

export interface Drawing {
  width: number;
  height: number;
  /** Pairs of a first index in `Tables.shapes` and a count, in painting order. */
  shapes: number[];
  points?: [circle: [x: number, y: number, radius: number], readout: number][];
  boxes?: [rect: Rect, readout: number, sourceLines?: number[]][];
  segments?: [ends: Rect, readout: number][];
  plot?: Rect;
  cursor?: number;
  /** Present if a click on the plot is an answer. */
  scales?: [columns: number, rows: number];
}

export interface Frame {
  layouts: [wide: number, narrow: number];
  label?: string;
  milliseconds?: number;
}

export interface Figure {
  name: string;
  description?: string;
  frames: Frame[];
  initialFrame: number;
}

/** Each distinct row is stored once. The numbers in other rows are indices into these tables. */
export interface Tables {
  /** SVG presentation attributes. */
  styles: Record<string, string | number>[];
  shapes: Shape[];
  readouts: string[][];
  /** Points along the roofline. */
  cursors: [position: [x: number, y: number], readout: number][][];
  scales: Scale[];
  drawings: Drawing[];
  figures: Figure[];
}

export interface Grade {
  isCorrect: boolean;
  text: string;
}

/** Ascending. Each interval includes its minimum, and ends where the next one starts. */
export type GradeIntervals = [minValue: number, grade: Grade][];

export interface Solution {
  answer: string;
  choiceGrades?: Grade[];
  intervals?: GradeIntervals;
  clickIntervals?: GradeIntervals;
  /** The units that may follow a typed number, as multiples of the field's unit. */
  unitSizes?: Record<string, number>;
}

export interface Field {
  label: string;
  unit: string;
  choices: string[];
  solution?: Solution;
}

export interface Quiz {
  prompt: string;
  /** The facts and rules that the answer depends on, as paragraphs. */
  givens: string[];
  fields: Field[];
}

export interface View {
  title: string;
  caption?: string;
  notice?: string;
  chart?: number;
  detail?: number;
  verdict?: string[];
  derivation?: [text: string, value: string][];
}

/** A step at one combination of slider values. A question without its answer has no `mainView`. */
export interface State {
  sizes: string;
  quiz?: Quiz;
  questionView?: View;
  mainView?: View;
}

export interface Step {
  number: number;
  code?: { text: string; keyLine: number };
  sliders: { label: string; values: string[]; initialIndex: number }[];
  /** The last slider varies fastest. */
  states: State[];
}

export interface Lesson {
  labels: Record<string, string>;
  decimalSeparator: string;
  steps: Step[];
}
