#pragma once

#include "core/document/document.h"
#include "core/document/results.h"

// Whether a step's own wording can be printed on a worksheet.
namespace rafter::inline lesson {

// A step, and a variant of it.
struct StepVariation {
  const LessonStep& original;
  const Results& originalResults;
  const Scene& scene;
  const Results& results;
};

// Returns a part of `text`, outside its placeholders, that is part of the replaced machine's name
// or is the former value of a changed size. Empty if there is none.
std::string findOutdatedWord(std::string_view text, const StepVariation& variation);

// False if the prompt might state something that the variation has changed: a literal number, the
// machine, the core count, or where the data reside.
bool isPromptValidForVariant(const StepVariation& variation);

// Null unless a placeholder in the wording of `step` gives an answer to one of `otherQuestions`.
// Otherwise the prompt to use: empty, for the standard wording, or a Numeric question's wording
// without that placeholder.
std::optional<std::string> redactOtherAnswers(const LessonStep& step,
                                              const std::vector<const LessonStep*>& otherQuestions);

// Whether an answer to `otherQuestions` is, or is computed from, the traffic of a kernel that
// `step` refers to, or of a copy of it.
bool isTrafficAskedElsewhere(const LessonStep& step,
                             const std::vector<const LessonStep*>& otherQuestions);

// Whether the prompt gives the intensity of the selected kernel at `level`.
bool promptStatesIntensity(const LessonStep& step, MemoryLevel level);

// Whether the kernel's bytes per iteration at `level` agree within 5%, or within 0.05 B.
bool hasSimilarTraffic(const Analysis& lhs, const Analysis& rhs, MemoryLevel level);

} // namespace rafter::inline lesson
