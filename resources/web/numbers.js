/**
 * Parses 0.25, 0,25, 1/4, 2^10 or 1e3, with groups of digits and full-width characters. Returns
 * NaN for anything else, and for a numeral such as "1,250" whose separator is not
 * `decimalSeparator`, since it has two readings.
 * @param {string} text
 * @param {string} decimalSeparator
 */
export function parseNumber(text, decimalSeparator) {
  const normalized = text
    .replace(/[\s\uff00-\uffef]/g, (character) => character.normalize("NFKC"))
    .replaceAll("。", ".")
    .replaceAll("−", "-");
  const [left, operator, right, ...rest] = normalized.split(/([/^])/);
  let value = parseNumeral(left, decimalSeparator);
  if (operator === "/") value /= parseNumeral(right, decimalSeparator);
  if (operator === "^") value **= parseNumeral(right, decimalSeparator);
  return rest.length === 0 && Number.isFinite(value) ? value : NaN;
}

/**
 * @param {string} text
 * @param {string} decimalSeparator
 */
function parseNumeral(text, decimalSeparator) {
  let numeral = text.trim();
  const grouped = /^(-?[1-9]\d{0,2}([ ,.])\d{3}(?:\2\d{3})*)((?!\2)[,.]\d+)?$/.exec(numeral);
  if (grouped) {
    const [, integerPart, separator, fraction = ""] = grouped;
    const hasTwoReadings = separator !== " " && !fraction && numeral.split(separator).length === 2;
    if (hasTwoReadings && separator !== decimalSeparator) return NaN;
    if (!hasTwoReadings) numeral = integerPart.replaceAll(separator, "") + fraction;
  }
  numeral = numeral.replace(",", ".");
  return /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(numeral) ? Number(numeral) : NaN;
}

/**
 * Parses a number that may end with one of the units in `unitSizes`.
 * @param {string} text
 * @param {string} decimalSeparator
 * @param {Record<string, number>} unitSizes
 */
export function parseQuantity(text, decimalSeparator, unitSizes = {}) {
  const trimmed = text.trim();
  for (const [unit, size] of Object.entries(unitSizes))
    if (unit && trimmed.endsWith(unit))
      return parseNumber(trimmed.slice(0, -unit.length), decimalSeparator) * size;
  return parseNumber(trimmed, decimalSeparator);
}

/**
 * Returns the first of `items` with the least distance, if that is at most `maxDistance`.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} getDistance
 */
export function findNearest(items, getDistance, maxDistance = Infinity) {
  /** @type {Item | undefined} */
  let nearest;
  for (const item of items) {
    const distance = getDistance(item);
    if (distance < maxDistance || (distance === maxDistance && !nearest))
      [nearest, maxDistance] = [item, distance];
  }
  return nearest;
}
