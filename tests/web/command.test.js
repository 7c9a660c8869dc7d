import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createDocument, createLecture, stencilSource } from "./lecture.js";
import { createFile, exportPage, runRafter } from "./support.js";

const lecture = createLecture();

test("plot rejects invalid options and leaves the file alone", () => {
  const path = exportPage("rejected", lecture, "--step", "1");
  const html = readFileSync(path, "utf8");
  /** @type {[string[], RegExp][]} */
  const cases = [
    [["--slider", "cols"], /expected NAME=VALUES.* got cols/],
    [["--slider", "cols=9:3"], /slider for cols is invalid: the last value 3/],
    [["--slider", "n=1,2"], /slider for n, but no[^]*cols, rows or threads/],
    [["--slider", "threads=1,99"], /reaches 99 \(limit \d+,/],
    [["--slider", "rows=3:102", "--slider", "cols=3:102"], /10\s000 combinations \(limit 256/],
    [["--slider", "rows=11:260"], /1255 combinations \(limit 1024\)/],
    [["--slider", "cols=2^62"], /sliders at cols = 4611686018427387904: .*step 1/],
    [["--range", "4-6"], /4 to 6/],
    [["--questions"], /--questions: it does not apply to the web page/],
  ];
  for (const [options, message] of cases)
    assert.throws(() => runRafter("plot", lecture, "-o", path, ...options), message);
  assert.equal(readFileSync(path, "utf8"), html);
  assert.throws(() => runRafter("plot", lecture, "--json", "--no-answers"), /requires a web page/);
});

test("plot replaces its own page, and no other", () => {
  const path = createFile("index.html", "<!doctype html><title>My course</title>");
  assert.throws(() => runRafter("plot", lecture, "-o", path), /exists and is not/);
  assert.match(readFileSync(path, "utf8"), /My course/);
  exportPage("replaced", lecture, "--step", "1");
  assert.match(readFileSync(exportPage("replaced", lecture, "--step", "5"), "utf8"), /"number":5/);
});

test("every detail view can be exported", () => {
  const kernel = { id: 1, name: "Stencil", code: { text: [stencilSource] }, options: { traffic: "model" } };
  const views = ["caches", "warp", "sweep", "series", "loops", "graph", "assembly", "topology", "plateaus"];
  const source = createDocument("views", {
    scene: { machine: "xeon-e5-2680", kernels: [kernel], selected: 1 },
    steps: views.map((detail) => ({ title: detail, change: { view: { detail } } })),
  });
  const html = readFileSync(exportPage("views", source), "utf8");
  /** @type {import("../../resources/web/page_data.js").Tables} */
  const tables = JSON.parse(/<script id="tables"[^>]*>(.*)<\/script>/.exec(html)?.[1] ?? "");
  assert.equal(tables.figures.length, views.length + 1); // all steps share one chart
  for (const drawing of tables.drawings) assert.ok(drawing.shapes.length > 0);
});

const saxpyKernel = {
  id: 1,
  name: "Saxpy",
  code: { text: ["void f(long n, float *x, float *y) { for (long i = 0; i < n; i++) y[i] += 2 * x[i]; }"] },
  sizes: { n: 5000 },
  options: { traffic: "model" },
};
// Its bound is 0.4321 flop/B x 16 GB/s = 6.91 GFLOP/s on opteron-x2-textbook.
const numericKernel = { id: 2, name: "Other", numbers: { intensity: { DRAM: 0.4321 } } };

test("a question's title omits only the results of its kernel", () => {
  const source = createDocument("title", {
    scene: { machine: "xeon-e5-2680", kernels: [saxpyKernel], selected: 1 },
    steps: [{ title: "{kernel}: peak {peak}, n = {size:n}, bound {bound}", ask: "rate" }],
  });
  for (const options of [[], ["--no-answers"]])
    assert.match(
      readFileSync(exportPage("title", source, ...options), "utf8"),
      /"Saxpy: peak 345\.6, n = 5000, bound …"/,
    );
});

test("--no-answers omits a prompt that answers another question", () => {
  const source = createDocument("prompts", {
    scene: { machine: "opteron-x2-textbook", kernels: [numericKernel], selected: 2 },
    steps: [
      { ask: "rate" },
      { ask: "number", prompt: "Twice {bound|your first answer}?", answer: { expression: "2 * {bound}" } },
    ],
  });
  assert.match(readFileSync(exportPage("revealed", source), "utf8"), /Twice 6\.91/);
  const html = readFileSync(exportPage("redacted", source, "--no-answers"), "utf8");
  assert.match(html, /Twice your first answer/);
  assert.doesNotMatch(html, /6\.91\d*\sGFLOP/);
});

test("the standard prompt and the facts do not give the intensity that another question asks for", () => {
  const formulas = { flops: "3*n", bytes: { DRAM: "7*n" } };
  const formulaSource = createDocument("standard", {
    scene: { machine: "sx-9", kernels: [{ id: 1, name: "K", numbers: { formulas }, sizes: { n: 8 } }], selected: 1 },
    steps: [{ ask: "number", title: "Intensity?", answer: { expression: "{intensity}" } }, { ask: "rate" }],
  });
  assert.match(readFileSync(exportPage("revealed", formulaSource), "utf8"), /K does 0\.429/);
  assert.doesNotMatch(readFileSync(exportPage("redacted", formulaSource, "--no-answers"), "utf8"), /K does/);

  const text = ["__global__ void f(int n, float *x) { int i = blockIdx.x * 256 + threadIdx.x; if (i < n) x[i] *= 2; }"];
  const gpuSource = createDocument("gpu", {
    scene: { machine: "a100-80", kernels: [{ id: 1, name: "K", code: { text }, sizes: { n: 1e8 } }], selected: 1 },
    steps: [{ ask: "rate" }, { ask: "traffic" }],
  });
  const statedIntensity = /"givens":\[[^\]]*Intensity at DRAM/;
  assert.match(readFileSync(exportPage("alone", gpuSource, "--step", "1"), "utf8"), statedIntensity);
  assert.doesNotMatch(readFileSync(exportPage("both", gpuSource), "utf8"), statedIntensity);
});

test("a question on a formula kernel states its formulas and its machine", () => {
  const html = readFileSync(exportPage("givens", "--lesson", "learning", "--step", "2"), "utf8");
  assert.match(html, /"givens":\[[^\]]*2\*B\*D\*F[^\]]*3350/);
});

test("the error of an invalid kernel names its line", () => {
  const source = createFile("invalid.c", "void f(int n, float *a) {\n  a[0] = ;\n}\n");
  assert.throws(() => exportPage("invalid", source, "-m", "sx-9"), /line 2 of/);
});

test("--no-answers omits the operands of a numeric answer, and a concealed kernel", () => {
  const scene = { machine: "opteron-x2-textbook", kernels: [saxpyKernel, numericKernel] };
  const question = { title: "Other?", ask: "number", answer: { expression: "{bound#2}" } };
  const sources = [
    createDocument("operand", {
      scene: { ...scene, selected: 1 },
      steps: [question, { title: "After", caption: "It was {bound}.", change: { selected: 2 } }],
    }),
    createDocument("concealed", { scene: { ...scene, selected: 2, view: { concealed: 2 } } }),
    createDocument("unselected", { scene: { ...scene, selected: 1, view: { concealed: 2 } } }),
  ];
  const bound = /6\.91\d*\sGFLOP|was 6\.91/;
  for (const source of sources) {
    assert.match(readFileSync(exportPage("revealed", source), "utf8"), bound);
    assert.doesNotMatch(readFileSync(exportPage("redacted", source, "--no-answers"), "utf8"), bound);
  }
});
