#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace rafter::probe {

// Finds the fastest time window of a trial. Where other processes share the core or its cache, a
// window is undisturbed far more often than a whole trial. A window is long enough for the clock's
// resolution, and consists of whole sweeps of the data, so that all the data have equal weight.
//
// Example: with two chunks per sweep, chunks of 50, 50, 30, 50, 90 and 90 µs make windows of 100,
// 80 and 180 µs, and the rate is that of two chunks in 80 µs.
class FastestWindowTracker {
public:
  using TimePoint = std::chrono::steady_clock::time_point;

  FastestWindowTracker(double unitsPerChunk, std::uint64_t chunksPerSweep, TimePoint start)
      : unitsPerChunk_(unitsPerChunk), chunksPerSweep_(chunksPerSweep), start_(start) {}

  void recordChunkEnd(TimePoint now) {
    const std::chrono::duration<double> elapsed = now - start_;
    if (++chunkCount_ % chunksPerSweep_ != 0 || elapsed < std::chrono::microseconds(50)) return;
    best_ = std::max(best_, static_cast<double>(chunkCount_) * unitsPerChunk_ / elapsed.count());
    chunkCount_ = 0;
    start_ = now;
  }

  double bestRate() const { return best_; } // 0 until a window has ended

private:
  double unitsPerChunk_;
  std::uint64_t chunksPerSweep_;
  TimePoint start_;
  std::uint64_t chunkCount_ = 0;
  double best_ = 0;
};

} // namespace rafter::probe
