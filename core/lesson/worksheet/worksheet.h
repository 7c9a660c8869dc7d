#pragma once

#include "core/base/task_context.h"
#include "core/lesson/step_export.h"
#include "core/lesson/worksheet/givens.h"
#include "core/lesson/worksheet/graph_paper.h"

#include <functional>
#include <memory>

// A document's questions as they are printed, in one or more variants.
namespace rafter::inline lesson {

inline constexpr int maxVariantCount = 1000;
inline constexpr int maxVariantSeed = 999'999'999;

struct SheetQuestion {
  std::size_t stepNumber = 0;
  QuestionType type = QuestionType::None;
  Quiz quiz; // flop rates are in GFLOP/s, since a prefix would hint at the answer
  Givens givens;
  std::optional<GraphPaper> graphPaper;
  std::string caption; // empty if the variant differs from the step, which it explains
  std::string machineId;
  std::string machineName;
  int threads = 1;
  NamedSizes sizes;
};

using SheetVariant = std::vector<std::shared_ptr<const SheetQuestion>>;

struct WorksheetOptions {
  StepRange range;
  int variantCount = 0; // 0: one unnumbered sheet, with the steps as they are
  int seed = 1;
  VariantRanges ranges; // these replace the steps' own machines, and ranges of the same name
  bool operator==(const WorksheetOptions&) const = default;
};

struct Worksheet {
  std::string title;
  std::optional<int> seed; // set if the variants are drawn, and numbered
  std::vector<SheetVariant> variants;
  std::vector<Message> notes; // for the lecturer: skipped draws and repeated variants
};

using SceneEvaluator = std::function<Results(const Scene&)>;

// `results` has an entry for each step. The first variants do not depend on the variant count.
// Throws InputError for invalid options or ranges, and for a question with no answer.
Worksheet buildWorksheet(const std::vector<LessonStep>& steps, const std::vector<Results>& results,
                         const WorksheetOptions& options, const SceneEvaluator& evaluate,
                         const TaskContext& context = {});

// One row for each answer of each variant. It does not depend on the locale.
std::string exportAnswerKeyCsv(const Worksheet& worksheet);

} // namespace rafter::inline lesson
