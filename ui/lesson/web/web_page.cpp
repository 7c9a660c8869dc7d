#include "ui/lesson/web/web_page.h"

#include "core/base/files.h"
#include "core/base/locale.h"
#include "core/base/output_file.h"
#include "ui/chart/embedded_font.h"
#include "ui/lesson/web/step_encoder.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include <atomic>
#include <chrono>
#include <format>
#include <future>

namespace rafter::ui {
namespace {

std::string readWebResource(const char* name) {
  return readFile(getResourcePath("web") / name, 1'000'000);
}

// The modules in dependency order, as one module.
std::string buildPageScript() {
  static const QRegularExpression importLine("^import .*\n", QRegularExpression::MultilineOption);
  std::string script;
  for (const char* name : {"dom.js", "numbers.js", "readouts.js", "figure_view.js", "player.js",
                           "quiz_view.js", "page.js"})
    script += readWebResource(name);
  return QString::fromStdString(script).remove(importLine).toStdString();
}

std::string buildPageStyleSheet(const Style& style) {
  static const QRegularExpression unsafeCharacter(R"([^\p{L}\p{N} _.+-])");
  std::string sheet = std::format(
      ":root {{ color-scheme: {}; --figure-font: \"{}\"; --fallback-font: \"{}\";",
      style.dark ? "dark" : "light",
      QString(style.fontFamily).remove(unsafeCharacter).toStdString(), embeddedFontFamily);
  for (const auto& [name, color] : {std::pair{"base", style.baseColor},
                                    {"window", style.windowColor},
                                    {"text", style.textColor},
                                    {"muted", style.mutedColor},
                                    {"border", style.borderColor},
                                    {"accent", style.accentColor},
                                    {"warning", style.warningColor}})
    sheet += std::format(" --{}: {};", name, color.name().toStdString());
  return sheet + " }\n" + readWebResource("page.css");
}

std::string computeCspHash(const std::string& text) {
  return QCryptographicHash::hash(QByteArray::fromStdString(text), QCryptographicHash::Sha256)
      .toBase64()
      .toStdString();
}

// In JSON, "<" occurs only inside strings. Escaped, it cannot end the script element.
std::string escapeEmbeddedJson(const std::string& json) {
  return QByteArray::fromStdString(json).replace("<", "\\u003c").toStdString();
}

std::string escapeHtmlText(const std::string& text) {
  return QString::fromStdString(text).toHtmlEscaped().toStdString();
}

Json encodePageLabels() {
  return {{"animation", translateMessage("web.animation-position")},
          {"back", translateMessage("web.frame-back")},
          {"check", translateMessage("web.check")},
          {"clickHint", translateMessage("web.click-hint")},
          {"code", translateMessage("web.code")},
          {"emptyAnswer", translateMessage("web.empty-answer")},
          {"forward", translateMessage("web.frame-forward")},
          {"givens", translateMessage("web.givens")},
          {"guess", translateMessage("web.guess")},
          {"keys", translateMessage("web.keys")},
          {"next", translateMessage("web.next")},
          {"noAnswers", translateMessage("web.no-answers")},
          {"pause", translateMessage("web.pause")},
          {"play", translateMessage("web.play")},
          {"previous", translateMessage("web.previous")},
          {"readOnly", translateMessage("web.read-only")},
          {"retry", translateMessage("web.retry")},
          {"reveal", translateMessage("web.reveal")},
          {"speed", translateMessage("web.speed")},
          {"speedFast", translateMessage("web.speed-fast")},
          {"speedNormal", translateMessage("web.speed-normal")},
          {"speedSlow", translateMessage("web.speed-slow")},
          {"steps", translateMessage("web.steps")},
          {"unparsable", translateMessage("grade.unparsable")}};
}

// Analyzes on another thread, so that the caller can handle its events. This is the first half of
// the progress.
std::vector<WebStep> awaitWebSteps(const Document& document, const WebPageOptions& options,
                                   const TaskContext& context) {
  std::atomic<double> progress = 0;
  std::future<std::vector<WebStep>> steps = std::async(std::launch::async, [&] {
    const ScopedLocale locale(document.locale);
    return prepareWebSteps(document, options,
                           {context.stopToken, [&](double fraction) { progress = fraction; }});
  });
  while (steps.wait_for(std::chrono::milliseconds(15)) != std::future_status::ready)
    context.reportProgress(progress / 2);
  return steps.get();
}

} // namespace

std::string buildWebPage(const Document& document, const WebPageOptions& options,
                         const Style& style, const TaskContext& context) {
  const ScopedLocale locale(document.locale);
  const std::vector<WebStep> steps = awaitWebSteps(document, options, context);
  PageTables tables;
  Json encodedSteps = Json::array();
  FigureEncoder figures(tables, style, [&] {
    context.reportProgress(0.5 + 0.5 * static_cast<double>(encodedSteps.size()) /
                                     static_cast<double>(steps.size()));
  });
  StepEncoder encoder(figures, steps, options.includesAnswers);
  for (const WebStep& step : steps) encodedSteps.push_back(encoder.encodeStep(step));

  const std::string title = document.title.empty() ? translateMessage("web.chart") : document.title;
  const std::string lesson =
      serializeJson({{"labels", encodePageLabels()},
                     {"decimalSeparator", std::string(1, getTranslations().decimalSeparator)},
                     {"steps", encodedSteps}},
                    -1);
  const std::string serializedTables = tables.serializeTables();
  const std::string script = buildPageScript();
  const std::string styleSheet =
      buildFontFaceCss(QString::fromStdString(title + lesson + serializedTables)).toStdString() +
      buildPageStyleSheet(style);
  std::string page = formatMessage(readWebResource("page.html"),
                                   {{"language", getLocaleId()},
                                    {"title", escapeHtmlText(title)},
                                    {"noScript", escapeHtmlText(translateMessage("web.no-script"))},
                                    {"styleHash", computeCspHash(styleSheet)},
                                    {"scriptHash", computeCspHash(script)},
                                    {"styleSheet", styleSheet},
                                    {"lesson", escapeEmbeddedJson(lesson)},
                                    {"tables", escapeEmbeddedJson(serializedTables)},
                                    {"script", script}});
  checkWebPageSize(page.size());
  return page;
}

std::vector<Drawing> buildWebPagePreview(const PreparedSteps& prepared, const StepRange& range) {
  std::vector<Drawing> pages;
  for (const std::size_t index : selectStepIndices(prepared.steps, range, false)) {
    validateStep(prepared.steps[index], prepared.results[index], index + 1);
    pages.push_back(buildSlidePage(prepared.steps, index, prepared.results[index], true));
  }
  return pages;
}

void writeWebPage(const std::filesystem::path& path, const Document& document,
                  const WebPageOptions& options, const Style& style, const TaskContext& context) {
  checkOutputFile(path, OutputKind::WebPage);
  writeOutputFile(path, OutputKind::WebPage, buildWebPage(document, options, style, context));
}

} // namespace rafter::ui
