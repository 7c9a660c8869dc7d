#pragma once

#include "core/lesson/step_export.h"
#include "ui/chart/export.h"
#include "ui/lesson/prepared_steps.h"

namespace rafter::ui {

using lesson::StepRange;

// Steps are whole slides. Figures are their charts and detail views alone, for another program's
// slides.
enum class HandoutKind : std::uint8_t { Steps, Figures, Questions, Answers };

// The pages of the steps in `range`, on identical axes. In Steps and Figures, a question and its
// answer are separate pages. Throws InputError if there would be no pages, or if a kernel cannot be
// analyzed.
std::vector<Drawing> buildHandoutPages(const PreparedSteps& prepared, HandoutKind handout,
                                       const StepRange& range = {});

// The slide of `steps[index]`, with its question or with its answer.
Drawing buildSlidePage(const std::vector<LessonStep>& steps, std::size_t index,
                       const Results& results, bool questionOpen, const std::string& footer = {});

// One PDF, or numbered SVG or PNG files. The page is a 16:9 slide unless another is given.
std::vector<std::filesystem::path> writeHandout(const Document& document, HandoutKind handout,
                                                const std::filesystem::path& path,
                                                std::optional<ExportPage> page = {},
                                                const StepRange& range = {});

} // namespace rafter::ui
