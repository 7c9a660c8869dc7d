import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/** @import { Browser, Page, Viewport } from "puppeteer-core" */

export const desktop = { width: 1280, height: 800 };
export const phone = { width: 360, height: 740, isMobile: true, hasTouch: true };

const rafterProgram =
  process.env.RAFTER_PROGRAM ?? join(import.meta.dirname, "../../build/bin/rafter");
const directory = mkdtempSync(join(tmpdir(), "rafter-web-"));
process.on("exit", () => rmSync(directory, { recursive: true, force: true }));

/**
 * Writes a file into the temporary directory, and returns its path.
 * @param {string} name
 * @param {string} text
 */
export function createFile(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

/**
 * Returns the standard output.
 * @param {string[]} commandArguments
 */
export function runRafter(...commandArguments) {
  const env = { ...process.env, XDG_DATA_HOME: directory, XDG_CONFIG_HOME: directory };
  return execFileSync(rafterProgram, commandArguments, { encoding: "utf8", env, stdio: "pipe" });
}

/**
 * Returns the path of the page.
 * @param {string} name
 * @param {string[]} plotArguments
 */
export function exportPage(name, ...plotArguments) {
  const path = join(directory, `${name}.html`);
  runRafter("plot", ...plotArguments, "-o", path);
  return path;
}

export function launchBrowser() {
  return puppeteer.launch({
    executablePath: process.env.RAFTER_CHROMIUM ?? "/usr/bin/chromium",
    pipe: true,
    timeout: 120_000,
    // Containers lack what Chromium's sandbox needs. It opens only local files, and resolves no name.
    args: ["--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
}

/**
 * `problems` collects script errors, policy violations, and requests for anything but a page.
 * @param {Browser} browser
 * @param {string} path
 * @param {Viewport} viewport
 */
export async function openPage(browser, path, viewport = desktop, fragment = "") {
  const page = await browser.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => {
    if (!/^(data:|file:.*\.html)/.test(request.url())) problems.push(request.url());
  });
  await page.setViewport(viewport);
  await page.goto(pathToFileURL(path).href + fragment, { timeout: 120_000 });
  return { page, problems };
}

/**
 * Returns the visible text, with ordinary spaces.
 * @param {Pick<Page, "$eval">} page
 * @param {string} selector
 */
export async function getText(page, selector) {
  const text = await page.$eval(selector, (element) => {
    if (!element.checkVisibility({ visibilityProperty: true })) return "";
    return element instanceof HTMLElement ? element.innerText : element.textContent;
  });
  return text.replaceAll("\u00a0", " ").replaceAll("\u2060", "");
}

/**
 * Scrolls the element into view, and returns its rectangle in the viewport.
 * @param {Page} page
 * @param {string} selector
 */
export function getBounds(page, selector) {
  return page.$eval(selector, (element) => {
    element.scrollIntoView({ block: "center" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  });
}
