#pragma once

#include "ui/lesson/web/figure_encoder.h"
#include "ui/lesson/web/web_steps.h"

#include <map>

namespace rafter::ui {

// Writes steps as the `Step` objects of resources/web/page_data.d.ts.
class StepEncoder {
public:
  // Without answers, no step shows a result of a kernel that one of `steps` asks about or conceals.
  StepEncoder(FigureEncoder& figures, const std::vector<WebStep>& steps, bool includesAnswers);

  Json encodeStep(const WebStep& step);

private:
  Json encodeState(const WebStep& step, const WebState& state);
  Json encodeQuestionView(const LessonStep& step, const WebState& state, const Quiz& quiz);
  Json encodeMainView(const WebStep& step, const WebState& state, const std::optional<Quiz>& quiz);
  // In each of their states.
  std::vector<const LessonStep*> listOtherQuestions(const WebStep& step) const;
  Scene hideRedactedKernels(Scene scene) const;
  // Expands `text` without the results of the redacted kernels and of `concealedKernelId`.
  std::string expandRedactedText(const std::string& text, const LessonStep& step,
                                 const WebState& state, int concealedKernelId) const;

  FigureEncoder& figures_;
  bool includesAnswers_;
  std::map<int, std::size_t> redactedKernels_; // by id: the number of the first step that asks
  std::multimap<std::size_t, LessonStep> questionStates_; // by step number
};

} // namespace rafter::ui
