// Usage: node tests/benchmarks/web/slider_frames.js [PAGE...]
// Moves every slider through all its values, one value a frame. Each time runs from the input event
// to the end of that frame's style, layout and paint on the main thread. The mean CPU time of that
// thread, which other programs do not lengthen, also includes the changes of step.
import { desktop, exportPage, launchBrowser, openPage, phone } from "../../web/support.js";

async function measureSliderFrames() {
  /** @type {Record<string, number[]>} */
  const times = { sliders: [], animations: [] };
  const stepCount = document.querySelectorAll("#steps option").length;
  for (let step = 0; step < stepCount; step++) {
    for (const input of document.querySelectorAll("input")) {
      if (input.type !== "range" || !input.checkVisibility()) continue;
      for (let value = 0; value <= Math.min(30, Number(input.max)); value++) {
        await new Promise(requestAnimationFrame);
        const start = performance.now();
        input.valueAsNumber = value;
        input.dispatchEvent(new Event("input"));
        // A message is delivered after the frame has been painted.
        const channel = new MessageChannel();
        channel.port2.postMessage(null);
        await new Promise((resolve) => (channel.port1.onmessage = resolve));
        times[input.id === "frame" ? "animations" : "sliders"].push(performance.now() - start);
      }
    }
    document.getElementById("next")?.click();
  }
  return times;
}

const paths = process.argv.slice(2);
if (paths.length === 0)
  for (const lesson of ["operational", "blocking", "pipelines", "learning"])
    paths.push(exportPage(lesson, "--lesson", lesson));
const browser = await launchBrowser();
for (const path of paths)
  for (const viewport of [desktop, phone]) {
    const { page } = await openPage(browser, path, viewport);
    const session = await page.createCDPSession();
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const timesByKind = await page.evaluate(measureSliderFrames);
    const { metrics } = await session.send("Performance.getMetrics");
    const cpuSeconds = metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN;
    const cpuTime = (1000 * cpuSeconds) / Object.values(timesByKind).flat().length;
    console.log(`${path} at ${viewport.width} px: ${cpuTime.toFixed(1)} ms of CPU time a frame`);
    for (const [kind, times] of Object.entries(timesByKind)) {
      if (times.length === 0) continue;
      times.sort((a, b) => a - b);
      const [median, max] = [times[times.length >> 1], times[times.length - 1]];
      const summary = `median ${median.toFixed(1)} ms, maximum ${max.toFixed(1)} ms`;
      console.log(`  ${times.length} frames of ${kind}: ${summary}`);
    }
    await page.close();
  }
await browser.close();
