"""The figure that the export benchmark asks of Rafter, as a lecturer would script it."""

import sys

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt  # noqa: E402

PEAK = 17.6
BANDWIDTH = 15.0
LEFT = 1 / 16
RIGHT = 16.0
BOTTOM = 0.5
COMPUTE_CEILINGS = {"unbalanced add/multiply": 8.8, "no ILP or SIMD": 2.2}
BANDWIDTH_CEILINGS = {"no prefetch": 11.0, "no affinity": 4.8, "unit stride only": 2.7}
KERNELS = {"SpMV": 0.2, "Five-point stencil": 0.417, "Blocked matrix product": 6.0}


def draw(path: str) -> None:
    figure, axes = plt.subplots(figsize=(10, 5.625))
    ridge = PEAK / BANDWIDTH
    axes.set_xscale("log", base=2)
    axes.set_yscale("log", base=2)
    axes.fill_between([LEFT, ridge], [LEFT * BANDWIDTH, PEAK], BOTTOM, color="#edf5fb")
    axes.fill_between([ridge, RIGHT], [PEAK, PEAK], BOTTOM, color="#fff6e5")
    axes.plot([LEFT, ridge, RIGHT], [LEFT * BANDWIDTH, PEAK, PEAK], "k", linewidth=3)
    axes.text(RIGHT, PEAK * 1.05, f"Peak {PEAK} GFLOP/s", ha="right")
    axes.text(0.55, 10, f"DRAM {BANDWIDTH:g} GB/s", rotation=35)
    for name, gflops in COMPUTE_CEILINGS.items():
        axes.plot([gflops / BANDWIDTH, RIGHT], [gflops, gflops], "--", color="grey")
        axes.text(RIGHT, gflops * 0.87, f"{name}: {gflops} GFLOP/s", ha="right")
    for name, gbs in BANDWIDTH_CEILINGS.items():
        axes.plot([LEFT, PEAK / gbs], [LEFT * gbs, PEAK], "--", color="grey")
        axes.text(0.8 / gbs, 0.7, f"DRAM {name}: {gbs} GB/s", rotation=35)
    for name, intensity in KERNELS.items():
        gflops = min(PEAK, intensity * BANDWIDTH)
        axes.plot(intensity, gflops, "o", markersize=12)
        axes.text(intensity * 0.9, gflops * 1.1, f"{name}\n{gflops:.3g} GFLOP/s", ha="right")
    axes.set(xlim=(LEFT, RIGHT), ylim=(BOTTOM, 32), title="AMD Opteron X2 2214")
    axes.set(xlabel="Intensity at DRAM (flop/byte)", ylabel="Performance (GFLOP/s)")
    axes.grid(True)
    figure.savefig(path, dpi=192)


if __name__ == "__main__":
    draw(sys.argv[1])
