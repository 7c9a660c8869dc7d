#pragma once

#include "core/probe/probe_plan.h"

#include <span>

namespace rafter::probe {

// One thread's part of a trial, split into chunks of a few microseconds. A large working set is
// traversed block by block, with all the rows of a pattern inside each block, so every pattern
// moves through memory in the same order and a trial can resume where any other stopped.
class ThreadWorkload {
public:
  // `memory` is the trial's whole arena.
  ThreadWorkload(const Trial& trial, std::size_t thread, std::span<double> memory);

  void skipBlocks(std::uint64_t count) { block_ += count; }
  std::uint64_t nextBlock() const { return block_ + 1; }

  void runChunk();
  double unitsPerChunk() const { return units_; } // flops, bytes or cycles
  std::uint64_t chunksPerSweep() const { return chunksPerSweep_; }
  std::uint64_t countWarmupChunks(WarmupMode warmup) const;

private:
  void prepare(const ComputeWork& work);
  void prepare(const MemoryWork& work, std::uint64_t bytes, std::span<double> memory);

  double (*compute_)(std::uint64_t, double) = nullptr;
  MemoryKernel memoryKernel_ = nullptr;
  std::uint64_t repeats_ = 1;
  double operand_ = 1;
  StreamLayout rows_;
  std::size_t chunkLength_ = 0;
  std::size_t position_ = 0;
  std::size_t blockLength_ = 0;
  std::uint64_t blocks_ = 1;
  std::uint64_t block_ = 0;
  double units_ = 0;
  std::uint64_t chunksPerSweep_ = 1;
  std::uint64_t fullWarmupChunks_ = 1;
};

} // namespace rafter::probe
