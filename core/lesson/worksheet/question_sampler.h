#pragma once

#include "core/lesson/worksheet/variant_space.h"
#include "core/lesson/worksheet/worksheet.h"

#include <expected>
#include <map>
#include <random>

namespace rafter::inline lesson {

// A step with a question, and how the other questions of the sheet constrain it.
struct QuestionSource {
  const LessonStep& step;
  const Results& results;
  std::size_t stepNumber = 0;
  bool isTrafficAsked = false; // a question asks for the traffic of this step's kernel
  std::optional<std::string> redactedPrompt; // set if its own wording answers another question
};

SheetQuestion buildSheetQuestion(const QuestionSource& source);

// Draws the combinations of a question's ranges without replacement, in an order that depends only
// on the seed and the step's number. It skips a draw that has no answer, or none that a calculation
// by hand would decide.
class QuestionSampler {
public:
  // Keeps references to `evaluate`, and to the step and the results of `source`.
  QuestionSampler(const QuestionSource& source, const VariantRanges& ranges, int seed,
                  const SceneEvaluator& evaluate);

  // Adds one question to `questions()`, unless the ranges are exhausted. Throws InputError if there
  // is none at all.
  void drawQuestion();
  const SheetVariant& questions() const { return questions_; }
  Message describeSkippedDraws() const; // empty if there were none

private:
  std::uint64_t drawIndex();
  std::expected<SheetQuestion, Message> buildVariant(Scene scene) const;
  Message findRejection(const Scene& scene, const Results& results) const;
  bool isNearCacheCapacity(Scene scene, const Analysis& analysis) const;
  bool matchesSimulatedTraffic() const;

  QuestionSource source_;
  const SceneEvaluator& evaluate_;
  Scene scene_; // the step's, with only the kernels that the question refers to
  VariantSpace space_;
  bool usesModel_;
  std::mt19937_64 engine_;
  std::map<std::uint64_t, std::uint64_t> swappedIndices_; // a sparse Fisher-Yates shuffle
  std::uint64_t drawCount_ = 0;
  bool isExhausted_ = false;
  Message lastRejection_;
  SheetVariant questions_;
};

} // namespace rafter::inline lesson
