// Rafter joins these modules into one, so their top-level names are unique and each import is one
// line. Text reaches the document only as text nodes and attribute values, never as markup.

/** @import { Lesson, Tables } from "./page_data.js" */

/** @param {string} id */
export function getElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element with the id ${id}`);
  return element;
}

/** @type {Lesson} */
export const lesson = JSON.parse(getElement("lesson").textContent);
/** @type {Tables} */
export const tables = JSON.parse(getElement("tables").textContent);

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Partial<HTMLElementTagNameMap[Name]>} properties
 * @param {(Node | string)[]} children
 */
export function createElement(name, properties = {}, ...children) {
  const element = document.createElement(name);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes))
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/**
 * Like `replaceChildren`, but the children that stay need no new style or layout.
 * @param {Element} parent
 * @param {Set<Element>} children
 */
export function updateChildren(parent, children) {
  for (const child of [...parent.children]) if (!children.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * @template {keyof SVGElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string | number>} attributes
 */
export function createSvgElement(name, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  setAttributes(element, attributes);
  return element;
}

/**
 * Leaves equal text alone, so that a screen reader does not repeat it.
 * @param {string} id
 */
export function setText(id, text = "") {
  const element = getElement(id);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {HTMLElement} element
 * @param {string[]} lines
 */
export function setParagraphs(element, lines) {
  if (element.textContent === lines.join("")) return;
  element.replaceChildren(...lines.map((line) => createElement("p", {}, line)));
}
