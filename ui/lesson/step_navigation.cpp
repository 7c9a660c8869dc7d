#include "ui/lesson/step_navigation.h"

#include "core/base/locale.h"
#include "core/lesson/steps.h"
#include "ui/lesson/slide/text_blocks.h"
#include "ui/theme/translate.h"

#include <utility>

namespace rafter::ui {
namespace {

void captureScene(Session& session, const QString& text, void (*capture)(Document&)) try {
  session.editDocument(text, [&](Document& document) {
    document.scene = session.buildPortableDocument().scene;
    capture(document);
  });
} catch (const InputError& inputError) {
  emit session.noticePosted(inputError.what());
}

} // namespace

void addStepFromScene(Session& session) {
  captureScene(session, translateLabel("undo.add-step"), addStep);
}

void updateStepFromScene(Session& session) {
  captureScene(session, translateLabel("steps.update"), updateStep);
}

void showStep(Session& session, int index) {
  session.navigate(translateLabel("undo.go-to-step"),
                   [index](Document& document) { goToStep(document, index); });
}

void showAnsweredStep(Session& session, int index) {
  session.navigate(translateLabel("undo.go-to-step"), [index](Document& document) {
    goToStep(document, index);
    revealAnswer(document.scene.view);
  });
}

void showAnswer(Session& session) {
  session.navigate(translateLabel("steps.show-answer"),
                   [](Document& document) { revealAnswer(document.scene.view); });
}

bool canStepForward(const Document& document) {
  return isQuestionOpen(document) ||
         std::cmp_less(document.currentStep.value_or(-1) + 1, document.steps.size());
}

bool canStepBack(const Document& document) {
  return document.currentStep > 0;
}

void stepForward(Session& session) {
  const Document& document = session.document();
  if (isQuestionOpen(document))
    showAnswer(session);
  else if (canStepForward(document))
    showStep(session, document.currentStep.value_or(-1) + 1);
}

void stepBack(Session& session) {
  if (canStepBack(session.document()))
    showAnsweredStep(session, *session.document().currentStep - 1);
}

QString expandCurrentStepText(const Session& session, std::string LessonStep::* text) {
  const ScopedLocale scope(session.document().locale);
  const LessonStep* step = findCurrentStep(session.document());
  if (step == nullptr) return {};
  return insertNoBreakSpaces(QString::fromStdString(
      expandStepText(step->*text, *step, session.scene(), session.allResults())));
}

} // namespace rafter::ui
