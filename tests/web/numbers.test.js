import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNumber, parseQuantity } from "../../resources/web/numbers.js";

test("parses numbers by the page's decimal separator", () => {
  /** @type {[text: string, withPoint: number, withComma: number][]} */
  const cases = [
    ["0.25", 0.25, 0.25],
    ["0,25", 0.25, 0.25],
    ["0,250", 0.25, 0.25],
    [" 1 / 4 ", 0.25, 0.25],
    ["2^10", 1024, 1024],
    ["-1,5e3", -1500, -1500],
    ["1,250", NaN, 1.25],
    ["1.250", 1.25, NaN],
    ["67\u00a0000", 67000, 67000],
    ["1.250,5", 1250.5, 1250.5],
    ["1,250,000", 1250000, 1250000],
    ["１２。５", 12.5, 12.5],
  ];
  for (const [text, withPoint, withComma] of cases) {
    assert.equal(parseNumber(text, "."), withPoint, text);
    assert.equal(parseNumber(text, ","), withComma, text);
  }
});

test("rejects what is not one finite number", () => {
  for (const text of ["", " ", "abc", "1/0", "1/2/3", "1 2", "0x10", "1e999", "1.2.3", "4/", "2³"])
    assert.equal(parseNumber(text, "."), NaN, text);
});

test("scales a number by its unit", () => {
  const unitSizes = { "GFLOP/s": 0.001, "TFLOP/s": 1 };
  assert.equal(parseQuantity("3000 GFLOP/s", ".", unitSizes), 3);
  assert.equal(parseQuantity("3", ".", unitSizes), 3);
  assert.equal(parseQuantity("3 kg", ".", unitSizes), NaN);
});
