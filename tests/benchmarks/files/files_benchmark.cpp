#include "core/formats/document_file.h"
#include "core/formats/import.h"
#include "core/machine/presets.h"

#include <benchmark/benchmark.h>

#include <format>

namespace {

// As a German spreadsheet saves it, which takes the most work.
std::string makePointTable(std::int64_t rows) {
  std::string text = "Kernel;Intensity (flop/byte);Performance (GFLOP/s);Note\r\n";
  for (std::int64_t i = 1; i <= rows; ++i)
    text += std::format("\"Kernel {}\";0,{};{},25;run {}\r\n", i, i, i % 997, i % 7);
  return text;
}

rafter::Document makePointDocument(std::int64_t rows) {
  rafter::Document document{.scene = {.machine = *rafter::preset("opteron-x2")}};
  rafter::addToScene(document.scene, rafter::importPastedCells(makePointTable(rows)));
  return document;
}

void readPoints(benchmark::State& state) {
  const std::string text = makePointTable(state.range(0));
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(rafter::importBytes(text, "points.csv"));
  state.SetComplexityN(state.range(0));
}

void writeDocument(benchmark::State& state) {
  const rafter::Document document = makePointDocument(state.range(0));
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(rafter::serializeDocument(document));
}

void readDocument(benchmark::State& state) {
  const std::string text = rafter::serializeDocument(makePointDocument(state.range(0)));
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(rafter::parseDocument(text, ""));
}

} // namespace

BENCHMARK(readPoints)
    ->RangeMultiplier(10)
    ->Range(1000, 1'000'000)
    ->Complexity()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(writeDocument)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK(readDocument)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK_MAIN();
