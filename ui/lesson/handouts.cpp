#include "ui/lesson/handouts.h"

#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/lesson/placeholders.h"
#include "core/lesson/steps.h"
#include "ui/details/details.h"
#include "ui/lesson/slide/layout.h"
#include "ui/lesson/slide/text_blocks.h"

#include <algorithm>
#include <format>

namespace rafter::ui {
namespace {

class HandoutPage {
public:
  HandoutPage(const LessonStep& step, const Results& results, HandoutKind handout)
      : step_(step), results_(results), handout_(handout),
        quiz_(buildStepQuiz(step, step.scene, results)) {}

  Drawing buildDrawing(bool withTextPanel, const std::string& title, const std::string& footer) {
    addBlock(TextBlock::Kind::Title, title);
    if (handout_ == HandoutKind::Questions)
      addQuestion();
    else
      addExplanation();
    Scene scene = step_.scene;
    if (handout_ == HandoutKind::Questions) scene.view.concealedKernelId = scene.selectedKernelId;
    if (!withTextPanel && scene.view.title.empty()) scene.view.title = title;
    const DetailViewDescriptor* detail = findDetailView(getVisibleDetailView(scene.view));
    return [withTextPanel, localeId = getLocaleId(), step = step_, view = scene.view,
            textBlocks = blocks_, footerText = QString::fromStdString(footer),
            chart = makeRooflineDrawing(scene, results_),
            detailDrawing = detail != nullptr ? detail->makeDrawing(scene, results_) : Drawing()](
               QPainter& painter, const QRectF& area, const Style& style) {
      const ScopedLocale scope(localeId);
      const SlideLayout layout = computeSlideLayout(area, withTextPanel, step, view);
      const auto paint = [&](const Drawing& part, const QRectF& targetRect, double scale) {
        if (!part || targetRect.isEmpty()) return;
        Style scaled = style;
        scaled.scale = scale;
        painter.save();
        part(painter, targetRect, scaled);
        painter.restore();
      };
      const SlideFonts fonts = computeSlideFonts(area.size(), style.scale / slideFontScale);
      paint(chart, layout.chart,
            std::max(fonts.figureScale, style.scale * (withTextPanel ? 0.85 : 1)));
      paint(detailDrawing, layout.detail, fonts.figureScale);
      if (!withTextPanel) return;
      paintTextBlocks(painter, layout.textPanel, textBlocks, fonts, style);
      paintFooter(painter, layout.footer, footerText, fonts, style);
    };
  }

private:
  void addBlock(TextBlock::Kind kind, const std::string& text, const std::string& value = {}) {
    blocks_.push_back({kind, QString::fromStdString(text), QString::fromStdString(value)});
  }

  void addRows(const std::vector<DerivationLine>& lines) {
    blocks_.push_back({.kind = TextBlock::Kind::Derivation, .derivation = lines});
  }

  const Analysis* findAnalysis() const {
    const auto found = results_.find(step_.scene.selectedKernelId);
    return found == results_.end() ? nullptr : found->second.analysis.get();
  }

  void addCode() {
    const Kernel* kernel = step_.scene.findKernel(step_.scene.selectedKernelId);
    const auto* source =
        kernel != nullptr ? std::get_if<KernelSource>(&kernel->definition) : nullptr;
    if (source == nullptr || findAnalysis() == nullptr) return;
    blocks_.push_back({.kind = TextBlock::Kind::Code,
                       .code = makeCodeListing(source->text, &results_.at(kernel->id))});
    std::string sizes;
    for (const auto& [name, value] : findAnalysis()->sizes)
      sizes +=
          (sizes.empty() ? "" : " · ") + name + " = " + formatNumber(static_cast<double>(value));
    addBlock(TextBlock::Kind::Sizes, sizes);
  }

  void addQuestion() {
    addBlock(TextBlock::Kind::Body, quiz_->prompt);
    addCode();
    for (const AnswerField& field : quiz_->fields) {
      if (field.choices.empty())
        addBlock(TextBlock::Kind::AnswerLine, formatMessage(field.label), field.unit);
      for (const std::string& choice : formatMessages(field.choices))
        addBlock(TextBlock::Kind::Body, "☐  " + choice);
    }
  }

  void addExplanation() {
    const bool isAnswerKey = handout_ == HandoutKind::Answers;
    if (quiz_) {
      addBlock(TextBlock::Kind::Small, quiz_->prompt);
      std::string answers;
      for (const AnswerField& field : quiz_->fields)
        answers += (answers.empty() ? "" : "\n") + formatMessage(describeAnswer(field));
      addBlock(TextBlock::Kind::Strong, answers);
    }
    if (isAnswerKey) addRows(quiz_->derivation);
    addBlock(TextBlock::Kind::Body,
             expandStepText(removeLiveText(step_.caption), step_, step_.scene, results_));
    if (isAnswerKey ? citesSourceLine(step_) : needsCode(step_) || quiz_) addCode();
    if (isAnswerKey)
      for (const Message& mistake : listCommonMistakes(*quiz_))
        addBlock(TextBlock::Kind::Small, formatMessage(mistake));
    else if (step_.showsDerivation && findAnalysis() != nullptr)
      addRows(buildVisibleDerivation(*findAnalysis(), step_.scene.view));
  }

  const LessonStep& step_;
  const Results& results_;
  HandoutKind handout_;
  std::optional<Quiz> quiz_;
  std::vector<TextBlock> blocks_;
};

// A sheet is seen all at once, so one page must not show a dot that another asks for.
void hideOtherAnswers(Scene& scene, const std::vector<LessonStep>& steps) {
  for (const LessonStep& other : steps) {
    Kernel* questionKernel = scene.findKernel(other.scene.selectedKernelId);
    if (other.questionType != QuestionType::None && questionKernel != nullptr &&
        questionKernel->id != scene.selectedKernelId)
      questionKernel->visible = false;
  }
}

// The chart fills every page, so that it does not move when one page replaces another. A detail
// view therefore gets a page of its own.
void addFigurePages(std::vector<Drawing>& pages, const LessonStep& step, const Results& results) {
  Scene scene = step.scene;
  scene.view.title.clear();
  if (step.questionType != QuestionType::None) {
    Scene question = scene;
    question.view.concealedKernelId = scene.selectedKernelId;
    pages.push_back(makeRooflineDrawing(question, results));
  }
  const DetailViewDescriptor* detail = findDetailView(getVisibleDetailView(scene.view));
  if (detail == nullptr || !step.showsDetailOnly)
    pages.push_back(makeRooflineDrawing(scene, results));
  if (detail != nullptr) pages.push_back(detail->makeDrawing(scene, results));
}

} // namespace

Drawing buildSlidePage(const std::vector<LessonStep>& steps, std::size_t index,
                       const Results& results, bool questionOpen, const std::string& footer) {
  const LessonStep& step = steps.at(index);
  const bool showsQuestion = questionOpen && buildStepQuiz(step, step.scene, results);
  return HandoutPage(step, results, showsQuestion ? HandoutKind::Questions : HandoutKind::Steps)
      .buildDrawing(needsTextPanel(steps), expandStepText(step.title, step, step.scene, results),
                    footer);
}

std::vector<Drawing> buildHandoutPages(const PreparedSteps& prepared, HandoutKind handout,
                                       const StepRange& range) {
  const bool questionsOnly = handout == HandoutKind::Questions || handout == HandoutKind::Answers;
  const std::vector<std::size_t> stepIndices =
      selectStepIndices(prepared.steps, range, questionsOnly);
  const auto formatFooter = [&](std::size_t number, std::size_t count) {
    return std::format("{} / {}{}{}", number, count, prepared.title.empty() ? "" : " · ",
                       prepared.title);
  };
  std::vector<Drawing> pages;
  for (const std::size_t i : stepIndices) {
    LessonStep step = prepared.steps[i];
    const Results& results = prepared.results[i];
    validateStep(step, results, i + 1);
    if (handout == HandoutKind::Figures) {
      addFigurePages(pages, step, results);
    } else if (handout == HandoutKind::Steps) {
      const std::string footer = formatFooter(i + 1, prepared.steps.size());
      if (step.questionType != QuestionType::None)
        pages.push_back(buildSlidePage(prepared.steps, i, results, true, footer));
      pages.push_back(buildSlidePage(prepared.steps, i, results, false, footer));
    } else {
      if (handout == HandoutKind::Questions) hideOtherAnswers(step.scene, prepared.steps);
      const std::size_t number = pages.size() + 1;
      const std::string title =
          translateMessage(handout == HandoutKind::Answers ? "sheet.answer" : "sheet.question",
                           {{"number", number}});
      pages.push_back(HandoutPage(step, results, handout)
                          .buildDrawing(needsTextPanel(prepared.steps), title,
                                        formatFooter(number, stepIndices.size())));
    }
  }
  return pages;
}

std::vector<std::filesystem::path> writeHandout(const Document& document, HandoutKind handout,
                                                const std::filesystem::path& path,
                                                std::optional<ExportPage> page,
                                                const StepRange& range) {
  if (document.steps.empty())
    throw InputError(translateMessage("step.none"), translateMessage("step.none-hint"));
  const ScopedLocale scope(document.locale);
  return writeFigures(
      path, buildHandoutPages(prepareSteps(document, AnalysisEffort::Final), handout, range),
      page ? *page : makePage(PageFormat::Wide, document.scene.view));
}

} // namespace rafter::ui
