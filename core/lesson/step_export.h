#pragma once

#include "core/document/results.h"
#include "core/lesson/quiz.h"

// What every export of a document's steps needs.
namespace rafter::inline lesson {

struct StepRange { // inclusive, and counted from 1
  std::size_t first = 1;
  std::optional<std::size_t> last; // null: the last step
  bool operator==(const StepRange&) const = default;
};

// Throws InputError if `range` exceeds `steps`, or selects none of them.
std::vector<std::size_t> selectStepIndices(const std::vector<LessonStep>& steps,
                                           const StepRange& range, bool questionsOnly);

// Throws InputError if a visible kernel has no analysis, or the question has no answer. `number`
// counts from 1.
void validateStep(const LessonStep& step, const Results& results, std::size_t number);

Message describeAnswer(const AnswerField& field); // "Flops: 5 flop"

// For the grader: a few wrong answers to expect, each with its cause.
std::vector<Message> listCommonMistakes(const Quiz& quiz);

} // namespace rafter::inline lesson
