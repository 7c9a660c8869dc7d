#include "core/probe/kernels/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/probe/kernels/memory.cpp"
#include <hwy/foreach_target.h> // before highway.h

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "core/probe/kernels/opaque-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rafter::probe::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <MemoryPattern pattern, class D, class V>
HWY_INLINE void moveVector(D d, double* a, const double* b, const double* c, V s) {
  if constexpr (pattern == MemoryPattern::Load) hideFromOptimizer(hn::Load(d, a));
  if constexpr (pattern == MemoryPattern::Update) hn::Store(hn::Add(hn::Load(d, a), s), d, a);
  if constexpr (pattern == MemoryPattern::Store) hn::Store(s, d, a);
  if constexpr (pattern == MemoryPattern::Copy) hn::Store(hn::Load(d, b), d, a);
  if constexpr (pattern == MemoryPattern::Daxpy)
    hn::Store(hn::MulAdd(s, hn::Load(d, b), hn::Load(d, a)), d, a);
  if constexpr (pattern == MemoryPattern::Triad)
    hn::Store(hn::MulAdd(s, hn::Load(d, c), hn::Load(d, b)), d, a);
  if constexpr (pattern == MemoryPattern::StreamStore) hn::Stream(s, d, a);
}

template <MemoryPattern pattern, std::size_t streams, class D>
void runUnrolledLoop(StreamLayout rows, std::size_t sweepCount, double scalar) {
  constexpr std::size_t arrays = getPatternInfo(pattern).arrays;
  constexpr std::size_t vectorsPerRow = 8 / streams;
  const D d;
  const auto s = hn::Set(d, scalar);
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t stride = rows.stride;
  const double* const end = rows.first + rows.length;
  for (; sweepCount > 0; --sweepCount) {
    double* a = rows.first;
    const double* b = a + (arrays > 1 ? streams * stride : 0);
    const double* c = b + (arrays > 2 ? streams * stride : 0);
    while (a != end) {
#pragma GCC unroll 8
      for (std::size_t unrollIndex = 0; unrollIndex < 8; ++unrollIndex) {
        const std::size_t offset =
            unrollIndex / vectorsPerRow * stride + unrollIndex % vectorsPerRow * lanes;
        moveVector<pattern>(d, a + offset, b + offset, c + offset, s);
      }
      a += vectorsPerRow * lanes;
      if constexpr (arrays > 1) b += vectorsPerRow * lanes;
      if constexpr (arrays > 2) c += vectorsPerRow * lanes;
      // Hides the pointers, so that no sweep is removed or merged and no copy becomes a memcpy.
      asm volatile("" : "+r"(a), "+r"(b), "+r"(c) : : "memory");
    }
  }
  if constexpr (pattern == MemoryPattern::StreamStore) hwy::FlushStream();
}

// Not unrolled. Zen 3 does two loads and a store in a cycle only in such a loop.
template <MemoryPattern pattern, class D>
void runSimpleLoop(StreamLayout rows, std::size_t sweepCount, double scalar) {
  constexpr int arrays = getPatternInfo(pattern).arrays;
  const D d;
  const auto s = hn::Set(d, scalar);
  double* a = rows.first;
  const double* b = a + (arrays > 1 ? rows.stride : 0);
  const double* c = b + (arrays > 2 ? rows.stride : 0);
  const std::size_t length = rows.length;
  for (; sweepCount > 0; --sweepCount) {
#pragma GCC unroll 1
    for (std::size_t offset = 0; offset < length; offset += hn::Lanes(d)) {
      moveVector<pattern>(d, a + offset, b + offset, c + offset, s);
      asm volatile("" : : : "memory");
    }
  }
  if constexpr (pattern == MemoryPattern::StreamStore) hwy::FlushStream();
}

template <MemoryPattern pattern, class D> MemoryKernel selectByVariant(LoopVariant variant) {
  if (!variant.unrolled) return &runSimpleLoop<pattern, D>;
  if (variant.streams == 1) return &runUnrolledLoop<pattern, 1, D>;
  return variant.streams == 2 ? &runUnrolledLoop<pattern, 2, D> : &runUnrolledLoop<pattern, 4, D>;
}

template <class D> MemoryKernel selectByPattern(MemoryPattern pattern, LoopVariant variant) {
  switch (pattern) {
  case MemoryPattern::Load: return selectByVariant<MemoryPattern::Load, D>(variant);
  case MemoryPattern::Update: return selectByVariant<MemoryPattern::Update, D>(variant);
  case MemoryPattern::Store: return selectByVariant<MemoryPattern::Store, D>(variant);
  case MemoryPattern::Copy: return selectByVariant<MemoryPattern::Copy, D>(variant);
  case MemoryPattern::Daxpy: return selectByVariant<MemoryPattern::Daxpy, D>(variant);
  case MemoryPattern::Triad: return selectByVariant<MemoryPattern::Triad, D>(variant);
  case MemoryPattern::StreamStore: break;
  }
  return selectByVariant<MemoryPattern::StreamStore, D>(variant);
}

MemoryKernel findMemoryKernel(MemoryPattern pattern, LoopVariant variant) {
  if (variant.vectorBytes < 64) return selectByPattern<hn::CappedTag<double, 4>>(pattern, variant);
  return selectByPattern<hn::CappedTag<double, 8>>(pattern, variant);
}

} // namespace rafter::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::probe {

HWY_EXPORT(findMemoryKernel);

MemoryKernel selectMemoryKernel(MemoryPattern pattern, LoopVariant variant) {
  return HWY_DYNAMIC_DISPATCH(findMemoryKernel)(pattern, variant);
}

} // namespace rafter::probe
#endif
