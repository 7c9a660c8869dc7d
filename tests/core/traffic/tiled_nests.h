#pragma once

#include "core/kernel/traversal.h"
#include "core/traffic/traffic.h"

#include <array>
#include <cmath>
#include <format>
#include <random>

// Tiled loop nests, and seeded random problem sizes, block sizes and thread counts for them.
namespace rafter::test {

struct TiledNest {
  const char* name;
  int parallelDepth; // of the loop that the threads split; 0 is the outermost
  int minSize;
  int maxSize;
  const char* parameters;
  const char* body;

  std::string source() const {
    return std::format("#define END(start, limit) ((start) + B < (limit) ? (start) + B : (limit))\n"
                       "void kernel(int n, int B, {}) {{ {} }}",
                       parameters, body);
  }
};

inline constexpr const char* blockedJacobi3d = R"(
  for (int jj = 1; jj < n - 1; jj += B)
    for (int k = 1; k < n - 1; k++)
      for (int j = jj; j < END(jj, n - 1); j++)
        for (int i = 1; i < n - 1; i++)
          b[k][j][i] = a[k][j][i] + a[k][j][i - 1] + a[k][j][i + 1] + a[k][j - 1][i] +
                       a[k][j + 1][i] + a[k - 1][j][i] + a[k + 1][j][i];)";

inline constexpr const char* blockedJacobi2d = R"(
  for (int jj = 1; jj < n - 1; jj += B)
    for (int i = 1; i < n - 1; i++)
      for (int j = jj; j < END(jj, n - 1); j++)
        b[i][j] = a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j];)";

inline constexpr const char* blockedProduct = R"(
  for (int ii = 0; ii < n; ii += B)
    for (int jj = 0; jj < n; jj += B)
      for (int kk = 0; kk < n; kk += B)
        for (int i = ii; i < END(ii, n); i++)
          for (int k = kk; k < END(kk, n); k++)
            for (int j = jj; j < END(jj, n); j++) c[i][j] += a[i][k] * b[k][j];)";

inline constexpr const char* twoCubes = "const double a[n][n][n], double b[n][n][n]";
inline constexpr const char* twoMatrices = "const double a[n][n], double b[n][n]";
inline constexpr const char* threeMatrices =
    "const double a[n][n], const double b[n][n], double c[restrict n][n]";

inline constexpr std::array tiledNests{
    TiledNest{"jacobi3d", 0, 24, 56, twoCubes, blockedJacobi3d},
    TiledNest{"jacobi3dParallelPlanes", 1, 24, 56, twoCubes, blockedJacobi3d},
    TiledNest{"jacobi3dTwoBlockLoops", 0, 24, 56, twoCubes, R"(
  for (int jj = 1; jj < n - 1; jj += B)
    for (int ii = 1; ii < n - 1; ii += B)
      for (int k = 1; k < n - 1; k++)
        for (int j = jj; j < END(jj, n - 1); j++)
          for (int i = ii; i < END(ii, n - 1); i++)
            b[k][j][i] = a[k][j][i - 1] + a[k][j][i + 1] + a[k][j - 1][i] + a[k][j + 1][i] +
                         a[k - 1][j][i] + a[k + 1][j][i];)"},
    TiledNest{"jacobi2d", 0, 100, 400, twoMatrices, blockedJacobi2d},
    TiledNest{"jacobi2dParallelRows", 1, 100, 400, twoMatrices, blockedJacobi2d},
    TiledNest{"transpose", 0, 100, 400, twoMatrices, R"(
  for (int ii = 0; ii < n; ii += B)
    for (int jj = 0; jj < n; jj += B)
      for (int i = ii; i < END(ii, n); i++)
        for (int j = jj; j < END(jj, n); j++) b[j][i] = a[i][j];)"},
    TiledNest{"matrixVector", 0, 100, 400,
              "const double a[n][n], const double x[n], double y[restrict n]", R"(
  for (int ii = 0; ii < n; ii += B)
    for (int jj = 0; jj < n; jj += B)
      for (int i = ii; i < END(ii, n); i++)
        for (int j = jj; j < END(jj, n); j++) y[i] += a[i][j] * x[j];)"},
    TiledNest{"product", 0, 48, 120, threeMatrices, blockedProduct},
    TiledNest{"productParallelColumns", 1, 48, 120, threeMatrices, blockedProduct},
    TiledNest{"jacobi3dParallelTileRows", 2, 24, 56, twoCubes, blockedJacobi3d},
    TiledNest{"guardedTranspose", 0, 100, 400, twoMatrices, R"(
  for (int ii = 0; ii < n; ii += B)
    for (int jj = 0; jj < n; jj += B)
      for (int i = ii; i < ii + B; i++)
        for (int j = jj; j < jj + B; j++)
          if (i < n && j < n) b[j][i] = a[i][j];)"},
};

struct TiledCase {
  std::int64_t size = 0;
  std::int64_t blockSize = 0;
  int threadCount = 1;
};

// The block size is log-uniform from 2 to the problem size. Only the engine's own output is used,
// since the standard distributions differ between libraries.
inline TiledCase generateTiledCase(const TiledNest& nest, std::mt19937& random) {
  const auto size =
      static_cast<std::int64_t>(nest.minSize + random() % (nest.maxSize - nest.minSize + 1));
  const double exponent = static_cast<double>(random() % 1000) / 1000;
  return {size, std::llround(2 * std::pow(static_cast<double>(size) / 2, exponent)),
          static_cast<int>(1 + random() % 8)};
}

// Fully associative caches, as the reuse model assumes, of `capacityScale` times 4, 32 and 256 KiB.
inline Traffic computeTiledTraffic(const TiledNest& tiled, const LoopNest& nest,
                                   const TiledCase& tiledCase, TrafficMethod method,
                                   double capacityScale = 1) {
  const auto scaled = [&](double bytes) {
    return static_cast<std::uint64_t>(bytes * capacityScale);
  };
  const Machine machine{.cores = 8,
                        .caches = {{MemoryLevel::L1, scaled(4096)},
                                   {MemoryLevel::L2, scaled(32'768)},
                                   {MemoryLevel::L3, scaled(262'144), std::nullopt, 64, 8}}};
  TrafficOptions options{
      .method = method, .threads = tiledCase.threadCount, .cold = true, .explain = false};
  forEachNode(nest.body, [&](const Node& node, const IterationDomain& domain) {
    const auto* loop = std::get_if<Loop>(&node);
    if (loop != nullptr && std::ssize(domain.loops) == tiled.parallelDepth)
      options.parallelLoops.push_back(loop->id);
  });
  SizeValues sizes;
  for (const Size& size : nest.sizes)
    sizes.push_back(size.name == "n" ? tiledCase.size : tiledCase.blockSize);
  return computeTraffic(nest, sizes, {}, machine, options);
}

} // namespace rafter::test
