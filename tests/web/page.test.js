import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { createDocument, createLecture, stencilSource } from "./lecture.js";
import { createFile, desktop, exportPage, getBounds, getText, launchBrowser } from "./support.js";
import { openPage, phone, runRafter } from "./support.js";

/** @import { TestContext } from "node:test" */
/** @import { Page, Viewport } from "puppeteer-core" */

const browser = await launchBrowser();
after(() => browser.close());
const lecturePage = exportPage("lecture", createLecture());

/**
 * The test fails if the page logs an error or requests anything.
 * @param {TestContext} context
 * @param {string} path
 * @param {Viewport} viewport
 */
async function openCheckedPage(context, path, fragment = "", viewport = desktop) {
  const { page, problems } = await openPage(browser, path, viewport, fragment);
  context.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  return page;
}

/**
 * Returns the viewport position of a point on the lecture's chart, from its tick labels.
 * @param {Page} page
 * @param {number} intensity
 * @param {number} gflops
 * @returns {Promise<[number, number]>}
 */
async function locateOnChart(page, intensity, gflops) {
  await getBounds(page, "#chart svg");
  const ticks = await page.$$eval("#chart text", (texts) =>
    texts.map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { text: element.textContent, x: x + width / 2, y: y + height / 2 };
    }),
  );
  // Both axes have these ticks. That of the vertical axis is further left.
  const [[y1, x1], [y4, x4]] = ["1", "4"].map((label) =>
    ticks.filter(({ text }) => text === label).sort((a, b) => a.x - b.x),
  );
  return [
    x1.x + ((x4.x - x1.x) * Math.log2(intensity)) / 2,
    y1.y + ((y4.y - y1.y) * Math.log2(gflops)) / 2,
  ];
}

/**
 * @param {Page} page
 * @param {string} answer for the first field
 */
async function submitAnswer(page, answer) {
  await page.type("#fields input", answer);
  await page.keyboard.press("Enter");
  return getText(page, "#grades");
}

test("buttons, keys, the list and the address select a step", async (context) => {
  const page = await openCheckedPage(context, lecturePage);
  assert.equal(await getText(page, "#caption"), "The bound is 6.67.");
  assert.match(await getText(page, "#code"), /next\[i\]\[j\] = 0.2f/);
  assert.match(await getText(page, "footer"), /The code cannot be edited on this page/);
  await page.click("#next");
  assert.equal(await getText(page, "#title"), "Traffic");
  await page.keyboard.press("ArrowRight");
  assert.equal(await getText(page, "#title"), "Position");
  assert.match(page.url(), /#3$/);
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowRight");
  assert.equal(await getText(page, "#title"), "Caches");
  await page.select("#steps", "4. Bottleneck");
  await page.reload();
  assert.equal(await getText(page, "#title"), "Bottleneck");
});

test("the pointer and the keyboard show readouts", async (context) => {
  const page = await openCheckedPage(context, lecturePage);
  await page.mouse.move(...(await locateOnChart(page, 5 / 12, 6.67)));
  assert.match(await getText(page, "#chart .readout"), /^Stencil\s+6.67 GFLOP\/s at 0.417 flop\/byte/);
  await page.mouse.move(...(await locateOnChart(page, 8, 2)));
  assert.match(await getText(page, "#chart .readout"), /= 16 GFLOP\/s\s+.*compute-bound/);
  await page.mouse.move(...(await locateOnChart(page, 2, 16)));
  assert.match(await getText(page, "#chart .readout"), /^[^\n]*: 16 GFLOP\/s/);
  assert.doesNotMatch(await getText(page, "#chart .readout"), /Drag/);
  await page.mouse.move(0, 0);
  assert.equal(await getText(page, "#chart .readout"), "");
  await page.$eval("#chart svg", (svg) => svg.focus());
  await page.keyboard.press("ArrowDown");
  assert.match(await getText(page, "#chart .readout"), /^Stencil/);
  await page.keyboard.press("End");
  await page.$eval("#detail svg", (svg) => svg.focus());
  await page.keyboard.press("ArrowDown");
  assert.equal(await getText(page, "#detail .readout"), "now: 20 B read");
});

test("a screen reader gets the chart in words, and a name for each control", async (context) => {
  const page = await openCheckedPage(context, lecturePage);
  assert.match(JSON.stringify(await page.accessibility.snapshot()), /Stencil: 6.67 GFLOP\/s at 0.417/);
  await page.click("#next");
  const nodes = [await page.accessibility.snapshot()];
  for (const node of nodes) nodes.push(...(node?.children ?? []));
  const controls = nodes.filter((node) => /button|textbox|combobox|image/.test(node?.role ?? ""));
  assert.equal(controls.length, 8); // navigation 3, the chart, fields 2, buttons 2
  for (const control of controls) assert.ok(control?.name, control?.role);
});

test("a typed answer gets its feedback", async (context) => {
  const page = await openCheckedPage(context, lecturePage, "#2");
  assert.doesNotMatch((await getText(page, "main")) + (await getText(page, "#chart svg")), /6\.67|EXPLAN/);
  assert.equal(await submitAnswer(page, ""), "");
  assert.equal(await getText(page, "#hint"), "Make a prediction first.");
  /** @type {[string, RegExp][]} */
  const cases = [
    ["12", /12 B\s+✓ Right/],
    ["12,1 B", /✓ Right/],
    ["13", /✗ Too high/],
    ["8", /✗ .*write-allocate/i],
    ["1/2", /✗ Too low/],
  ];
  for (const [answer, feedback] of cases) {
    assert.match(await submitAnswer(page, answer), feedback);
    assert.equal(await getText(page, "#explanation"), "EXPLANATION 12");
    await page.click("#retry");
  }
  assert.equal(await submitAnswer(page, "twelve"), "");
  assert.match(await getText(page, "#hint"), /Type a number/);
});

test("a click on the chart or on a choice is an answer", async (context) => {
  const page = await openCheckedPage(context, lecturePage, "#3");
  await page.mouse.click(...(await locateOnChart(page, 0.46, 2)));
  assert.match(await getText(page, "#guess-legend"), /your guess/);
  await page.click("#check");
  assert.match(await getText(page, "#grades"), /0.417.*\s+✓ Right.*\s+.*6.67 GFLOP\/s\s+✗/);
  await page.click("#next");
  await page.click("#fields ::-p-text(DRAM)");
  assert.match(await getText(page, "#grades"), /DRAM.*\s+✓ Right/);
});

test("dragged sliders show the numbers of analyze --json", async (context) => {
  const kernelArguments = [createFile("stencil.c", stencilSource), "-m", "xeon-e5-2680"];
  kernelArguments.push("--traffic", "model", "-Drows=2000");
  const sliders = ["--slider", "cols=100:1000000:x100", "--slider", "threads=1,2"];
  const page = await openCheckedPage(context, exportPage("sliders", ...kernelArguments, "-Dcols=100", ...sliders));
  /**
   * @param {string} selector
   * @param {number} index of one of three positions
   */
  const dragSlider = async (selector, index) => {
    const { x, y, width, height } = await getBounds(page, selector);
    await page.mouse.move(x + width / 4, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + (width * index) / 2, y + height / 2, { steps: 2 });
    await page.mouse.up();
  };
  const bounds = new Set();
  for (const [columnIndex, columnCount] of [100, 10_000, 1_000_000].entries())
    for (const [threadIndex, threadCount] of [1, 2, 8].entries()) {
      await dragSlider("#slider-0", columnIndex);
      await dragSlider("#slider-1", threadIndex);
      const options = [`-Dcols=${columnCount}`, "--threads", String(threadCount), "--json"];
      const analysis = JSON.parse(runRafter("analyze", ...kernelArguments, ...options));
      const bound = Number(analysis.bound.gflops.toPrecision(3));
      bounds.add(bound);
      const [headline, formula] = (await getText(page, "#verdict")).split(/\n+/);
      assert.equal(headline, analysis.verdict);
      assert.ok(formula.endsWith(`= ${bound} GFLOP/s`), `${formula} against ${bound}`);
      assert.ok((await getText(page, "#chart svg")).includes(`${bound} GFLOP/s`));
      if (analysis.operational_intensity)
        assert.ok(formula.includes(`${Number(analysis.operational_intensity.toPrecision(3))} ×`));
    }
  assert.ok(bounds.size >= 6);
  await page.keyboard.press("ArrowLeft");
  assert.match(await getText(page, "#sliders"), /cols\s+1 000 000\s+Cores\s+2$/);
});

test("the cache and pipeline animations step and play", async (context) => {
  for (const [lesson, step] of [["operational", "2"], ["pipelines", "1"]]) {
    const page = await openCheckedPage(context, exportPage(lesson, "--lesson", lesson, "--step", step));
    const getFrame = () => page.$eval("#detail svg", (svg) => svg.innerHTML);
    const initialFrame = await getFrame();
    await page.click("#frame-forward");
    assert.notEqual(await getFrame(), initialFrame);
    await page.click("#frame-back");
    assert.equal(await getFrame(), initialFrame);
    await page.focus("#frame");
    await page.keyboard.press("Home");
    await page.click("#play");
    await page.waitForFunction(() => Number(document.querySelector("input")?.value) > 1);
    await page.click("#frame-back");
    assert.equal(await getText(page, "#play"), "Play");
  }
});

test("a phone gets readouts by touch", async (context) => {
  const page = await openCheckedPage(context, lecturePage, "", phone);
  const [x, y] = await locateOnChart(page, 5 / 12, 6.67);
  await page.touchscreen.tap(x + 8, y + 8);
  assert.match(await getText(page, "#chart .readout"), /6.67 GFLOP\/s at 0.417/);
  await page.tap("#title");
  assert.equal(await getText(page, "#chart .readout"), "");
});

test("each built-in lesson is under 5 MB, and legible on a phone", async (context) => {
  const files = readdirSync(join(import.meta.dirname, "../../resources/lessons"));
  assert.ok(files.length > 10);
  for (const file of files) {
    const path = exportPage("lesson", "--lesson", file.replace(/^\d+-|\.rafter$/g, ""));
    assert.ok(statSync(path).size < 5_000_000, file);
    const page = await openCheckedPage(context, path, "", phone);
    const steps = await page.$$eval("#steps option", (options) =>
      options.map(() => {
        document.getElementById("reveal")?.checkVisibility() && document.getElementById("reveal")?.click();
        const fontSizes = [...document.querySelectorAll("text")]
          .filter((text) => text.closest("figure")?.hidden === false)
          .map((text) => Number(text.getAttribute("font-size")) * (text.ownerSVGElement?.getScreenCTM()?.a ?? 0));
        const width = document.documentElement.scrollWidth;
        document.getElementById("next")?.click();
        return { textCount: fontSizes.length, minFontSize: Math.min(...fontSizes), width };
      }),
    );
    for (const [index, step] of steps.entries())
      assert.ok(
        step.textCount > 3 && step.minFontSize >= 12.9 && step.width <= phone.width,
        `${file}, step ${index + 1}: ${JSON.stringify(step)}`,
      );
  }
});

test("without answers, the file has neither results nor feedback", async (context) => {
  const secrets = [/6\.67/, /0\.41[67]/, /12.B/, /EXPLANATION/, /Right\./];
  for (const secret of secrets) assert.match(readFileSync(lecturePage, "utf8"), secret);
  assert.doesNotMatch(readFileSync(lecturePage, "utf8"), /SPEAKER NOTE/);
  const path = exportPage("homework", createLecture(), "--no-answers");
  for (const secret of [...secrets, /SPEAKER NOTE/, /"solution"/])
    assert.doesNotMatch(readFileSync(path, "utf8"), secret);
  const page = await openCheckedPage(context, path);
  assert.match(await getText(page, "#notice"), /left out/);
  await page.click("#next");
  assert.match(await getText(page, "#prompt"), /bytes/);
  assert.equal(await submitAnswer(page, "12"), "");
  assert.equal(await getText(page, "#quiz .buttons"), "");
  assert.equal(await getText(page, "#hint"), "This page does not contain the answer.");
});

test("a German page shows and reads decimal commas", async (context) => {
  const page = await openCheckedPage(context, exportPage("german", createLecture("de")));
  assert.equal(await page.$eval("html", (html) => html.lang), "de");
  assert.equal(await getText(page, "#caption"), "The bound is 6,67.");
  assert.match(await getText(page, "#chart svg"), /6,67 GFLOP/);
  await page.click("#next");
  assert.match(await submitAnswer(page, "12,000"), /✓/);
  await page.click("#retry");
  assert.equal(await submitAnswer(page, "12.000"), "");
});

test("a Chinese page embeds its font", async (context) => {
  const source = createDocument("chinese", { title: "屋顶线", locale: "zh", scene: { machine: "opteron-x2" } });
  const page = await openCheckedPage(context, exportPage("chinese", source));
  assert.equal(await page.$eval("html", (html) => html.lang), "zh");
  const fonts = await page.evaluate(() =>
    Promise.all([...document.fonts].map(async (font) => (await font.load()).status)),
  );
  assert.deepEqual(fonts, ["loaded"]);
});

test("users' text stays text", async (context) => {
  const text = `</script></title><!--<script>console.log(1)</script><img src=x onerror="console.log(2)"> &amp; {script} $& \\u003c`;
  const kernel = { id: 1, name: text, code: { text: [`/* ${text} */`, stencilSource] }, options: { traffic: "model" } };
  const source = createDocument("markup", {
    title: text,
    scene: { machine: "opteron-x2-textbook", kernels: [kernel], selected: 1, view: { title: "<b>&amp;" } },
    steps: [{ title: text, caption: text, prompt: text, ask: "rate" }],
  });
  const page = await openCheckedPage(context, exportPage("markup", source));
  await page.click("#reveal");
  assert.equal(await page.title(), text);
  for (const selector of ["h1", "#title", "#prompt", "#explanation", "#code"])
    assert.ok((await getText(page, selector)).includes(text), selector);
  assert.match(await getText(page, "#chart svg"), /<b>&amp;/);
  assert.equal(await page.$$eval("img, b, script", (elements) => elements.length), 3);
});

test("the policy blocks a script that is added to the file", async () => {
  const html = readFileSync(lecturePage, "utf8").replace("</body>", "<script>document.title = 1</script>");
  const { page, problems } = await openPage(browser, createFile("modified.html", html));
  assert.equal(await page.title(), "Lecture");
  assert.match(problems.join(), /Content Security Policy/);
  await page.close();
});

test("it works in a sandboxed frame, and inline as in a notebook", async (context) => {
  const inline = readFileSync(lecturePage, "utf8").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  for (const source of ['src="lecture.html"', `srcdoc="${inline}"`]) {
    const html = `<!doctype html><meta charset="utf-8"><iframe sandbox="allow-scripts" width="800" height="750" ${source}></iframe>`;
    const page = await openCheckedPage(context, createFile("course.html", html));
    const frame = await (await page.waitForSelector("iframe"))?.contentFrame();
    assert.ok(frame);
    await frame.waitForSelector("#chart text");
    await frame.focus("#next");
    await page.keyboard.press("Enter");
    await frame.type("#fields input", "12\n");
    assert.match(await getText(frame, "#grades"), /✓ Right/);
  }
});
