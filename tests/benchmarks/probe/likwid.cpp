#include "tests/benchmarks/probe/likwid.h"

#include "core/base/diagnostic.h"
#include "core/base/subprocess.h"
#include "core/probe/kernels/compute.h"

#include <format>

namespace rafter::probe {
namespace {

double parseNumberAfter(const std::string& text, const std::string& label) {
  const auto at = text.find("\n" + label);
  if (at == std::string::npos) throw InputError("likwid-bench printed no " + label);
  return std::stod(text.substr(at + 1 + label.size()));
}

// Where a kernel exists both with and without FMA, the one with it.
std::vector<std::string> listLikwidKernels(const std::string& family) {
  static const std::string known = "\n" + captureOutput({"likwid-bench", "-a"});
  const SimdInfo simd = detectWidestSimd();
  std::vector<std::string> kernels;
  for (const auto& [suffix, bytes] : {std::pair{"_sse", 16}, {"_avx", 32}, {"_avx512", 64}}) {
    if (bytes > simd.bytes) continue;
    const std::string plain = family + suffix;
    const bool fused = simd.fma && known.find("\n" + plain + "_fma ") != std::string::npos;
    kernels.push_back(fused ? plain + "_fma" : plain);
  }
  return kernels;
}

} // namespace

std::string captureOutput(const std::vector<std::string>& command) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  Subprocess process({.arguments = command});
  std::string text;
  while (const auto line = process.readLine(deadline)) text += *line + "\n";
  if (const platform::ExitStatus exitStatus = process.waitForExit(deadline);
      exitStatus.exitCode + exitStatus.signal != 0)
    throw InputError(command.front() + " failed: " + exitStatus.standardError);
  return text;
}

LikwidResult runFastestLikwidKernel(const std::string& family, int arrays, std::uint64_t bytes,
                                    int threads, std::uint64_t iterationCount) {
  LikwidResult best;
  for (const std::string& kernel : listLikwidKernels(family)) {
    const std::string text =
        captureOutput({"likwid-bench", "-t", kernel, "-i", std::to_string(iterationCount), "-W",
                       std::format("N:{}kB:{}", bytes / 1000, threads)});
    const double elements = parseNumberAfter(text, "Size (Byte):") / sizeof(double) / arrays;
    const double rate = elements * parseNumberAfter(text, "Iterations per thread:") /
                        parseNumberAfter(text, "Time:");
    const double gflops = parseNumberAfter(text, "MFlops/s:") / 1000;
    if (std::pair(gflops, rate) > std::pair(best.gflops, best.elementsPerSecond))
      best = {kernel, rate, gflops};
  }
  return best;
}

std::string getLikwidFamily(MemoryPattern pattern) {
  if (pattern == MemoryPattern::Triad) return "stream"; // its own "triad" has four arrays
  return pattern == MemoryPattern::StreamStore ? "store_mem" : getPatternInfo(pattern).name;
}

} // namespace rafter::probe
