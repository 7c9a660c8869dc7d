#pragma once

#include "core/document/document.h"
#include "core/document/results.h"

// The facts that a question's answer depends on, as a worksheet states them.
namespace rafter::inline lesson {

struct GivenGroup {
  Message heading;
  std::string code;
  std::vector<Message> facts;
};

struct Givens {
  std::vector<GivenGroup> kernels;
  GivenGroup machine;         // with no facts if the answer does not depend on the machine
  std::vector<Message> rules; // how to count, and what the model assumes
  bool hasRoofs = false;
  bool hasTrafficModel = false; // the student derives a kernel's traffic from its code
  bool statesIntensity = false; // of the selected kernel, at the level of its marker
};

// The step's selected kernel, then those that its prompt or its numeric answer refers to.
std::vector<int> listQuestionKernelIds(const LessonStep& step);

// `step` has a question with an answer. Traffic that cannot be derived by hand, such as a GPU's, is
// stated in a question about the bound, unless `isTrafficAsked` elsewhere on the sheet.
Givens collectGivens(const LessonStep& step, const Results& results, bool isTrafficAsked);

// Returns what the printed code does not show: the sizes, the defines, and with `needsElementBytes`
// the arrays' element sizes if a header may decide them.
std::vector<Message> listKernelSettings(const Kernel& kernel, const KernelResult& result,
                                        bool needsElementBytes);

// Returns the latencies of the operations in `nest`, and the other inputs of its schedule.
std::vector<Message> listLatencyGivens(const LoopNest& nest, const Machine& machine,
                                       bool reorderSums);

} // namespace rafter::inline lesson
