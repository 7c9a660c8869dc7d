#pragma once

#include "core/base/task_context.h"
#include "core/document/document.h"
#include "core/document/results.h"

namespace rafter::ui {

// A document's steps on shared axes, each with its results.
struct PreparedSteps {
  std::string title;
  std::vector<LessonStep> steps;
  std::vector<Results> results;
};

enum class AnalysisEffort : std::uint8_t { ModelOnly, Final };

// Blocks. A document with no steps gives its scene as the only one.
PreparedSteps prepareSteps(Document document, AnalysisEffort effort,
                           const TaskContext& context = {});

// Puts this computer, if it has been measured, into the steps that ask for it.
Document applyCachedHostMachine(Document document);

} // namespace rafter::ui
