import { createFile } from "./support.js";

// The documents that the browser tests export.

export const stencilSource = `void step(int rows, int cols, float now[rows][cols], float next[rows][cols]) {
  for (int i = 1; i < rows-1; i++)
    for (int j = 1; j < cols-1; j++)
      next[i][j] = 0.2f * (now[i][j] + now[i-1][j] + now[i+1][j] + now[i][j-1] + now[i][j+1]);
}`;

/**
 * @param {string} name
 * @param {object} properties
 */
export function createDocument(name, properties) {
  return createFile(`${name}.rafter`, JSON.stringify({ rafter: "document", format: 4, ...properties }));
}

// The stencil does 5 flop for 12 B at DRAM: 4 B read, 4 B write-allocated and 4 B written back. At
// 16 GB/s, its bound is 16 × 5 / 12 = 6.67 GFLOP/s.
export function createLecture(locale = "en") {
  const kernel = {
    id: 1,
    name: "Stencil",
    code: { text: stencilSource.split("\n") },
    sizes: { rows: 1000000, cols: 1000000 },
    options: { traffic: "model" },
  };
  return createDocument(`lecture-${locale}`, {
    title: "Lecture",
    locale,
    scene: {
      machine: "opteron-x2-textbook",
      kernels: [kernel],
      selected: 1,
      view: { axes: { left: 0.0625, right: 16, bottom: 1, top: 32 } },
    },
    steps: [
      { title: "Chart", caption: "The bound is {bound}.", notes: "SPEAKER NOTE", shows_code: true },
      { title: "Traffic", ask: "traffic", caption: "EXPLANATION {moved}" },
      { title: "Position", ask: "position" },
      { title: "Bottleneck", ask: "binding" },
      { title: "Caches", caption: "EXPLANATION", change: { view: { detail: "caches" } } },
    ],
  });
}
