#include "ui/lesson/export/export_content.h"

#include "ui/theme/translate.h"

#include <algorithm>

namespace rafter::ui {

ContentDescriptor describeContent(ExportContent content) {
  const QString noSteps = translateLabel("export.no-steps");
  const QString noQuestions = translateLabel("export.no-questions");
  switch (content) {
  case ExportContent::Chart: return {translateLabel("export.chart"), "roofline.svg"};
  case ExportContent::DetailView:
    return {translateLabel("export.detail-view"), "detail.svg",
            translateLabel("export.no-detail-view")};
  case ExportContent::Figures:
    return {translateLabel("export.figures"), "figures.pdf", noSteps, HandoutKind::Figures};
  case ExportContent::Slides:
    return {translateLabel("export.slides"), "steps.pdf", noSteps, HandoutKind::Steps};
  case ExportContent::Questions:
    return {translateLabel("export.questions"), "questions.pdf", noQuestions,
            HandoutKind::Questions};
  case ExportContent::Answers:
    return {translateLabel("export.answers"), "answers.pdf", noQuestions, HandoutKind::Answers};
  case ExportContent::WebPage: return {translateLabel("export.web-page"), "lesson.html"};
  }
  return {};
}

bool isContentAvailable(ExportContent content, const Document& document) {
  if (content == ExportContent::Chart || content == ExportContent::WebPage) return true;
  if (content == ExportContent::DetailView)
    return document.scene.view.detail != DetailViewKind::None;
  const bool needsQuestion =
      content == ExportContent::Questions || content == ExportContent::Answers;
  return std::ranges::any_of(document.steps, [needsQuestion](const LessonStep& step) {
    return !needsQuestion || step.questionType != QuestionType::None;
  });
}

} // namespace rafter::ui
