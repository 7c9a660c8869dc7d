#pragma once

#include "core/document/results.h"
#include "core/lesson/quiz.h"

#include <expected>

// The answer to a Numeric question is a formula (core/kernel/formula.h) whose operands are numbers
// and placeholders: "100 * {bound} / {peak}". A placeholder has its unrounded value, in GFLOP/s,
// GB/s, bytes or seconds. The rates of a kernel with no flops are in billions of iterations a
// second.
namespace rafter::inline lesson {

// Empty unless `step` has a Numeric question.
std::string_view getAnswerExpression(const LessonStep& step);

// The author's wording: the prompt, or the title for a Numeric question that has no prompt.
const std::string& getQuestionWording(const LessonStep& step);

// The question of `step`, evaluated in `scene`, with the step's title as its prompt. The error is a
// sentence that says why there is no answer.
std::expected<Quiz, Message> buildNumericQuiz(const LessonStep& step, const Scene& scene,
                                              const Results& results);

} // namespace rafter::inline lesson
