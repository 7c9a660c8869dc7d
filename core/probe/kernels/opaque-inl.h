// Highway includes this once for each instruction set, hence this kind of guard.
#if defined(RAFTER_OPAQUE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAFTER_OPAQUE_INL_H
#undef RAFTER_OPAQUE_INL_H
#else
#define RAFTER_OPAQUE_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rafter::probe::HWY_NAMESPACE {

// Costs no instruction. The compiler must have the vector in a register at this point and knows
// nothing of it afterwards, so it cannot drop, merge or reorder the work around it.
template <class V> HWY_INLINE V hideFromOptimizer(V v) {
#if HWY_TARGET == HWY_EMU128 || !(HWY_ARCH_X86 || HWY_ARCH_ARM_A64)
  asm volatile("" : "+m"(v));
#elif HWY_ARCH_X86
  asm volatile("" : "+v"(v.raw));
#elif HWY_HAVE_SCALABLE || HWY_TARGET == HWY_SVE_256 || HWY_TARGET == HWY_SVE2_128
  asm volatile("" : "+w"(v));
#else
  asm volatile("" : "+w"(v.raw));
#endif
  return v;
}

} // namespace rafter::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
