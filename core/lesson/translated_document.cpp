#include "core/lesson/translated_document.h"

#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/kernel/gallery.h"
#include "core/lesson/library.h"

#include <algorithm>
#include <functional>
#include <map>

namespace rafter::inline lesson {
namespace {

void visitScenes(Document& document, const std::function<void(Scene&)>& visit) {
  visit(document.scene);
  for (LessonStep& step : document.steps) visit(step.scene);
}

// Machines are left out, since they are translated where they are shown.
void visitTexts(Document& document, const std::function<void(std::string&)>& visit) {
  visit(document.title);
  for (LessonStep& step : document.steps)
    for (std::string* text : {&step.title, &step.caption, &step.prompt, &step.notes}) visit(*text);
  visitScenes(document, [&](Scene& scene) {
    for (std::string* text : {&scene.view.title, &scene.view.xTitle, &scene.view.yTitle})
      visit(*text);
    for (Kernel& kernel : scene.kernels) {
      visit(kernel.name);
      visit(kernel.sequence);
    }
  });
}

std::string translateInto(std::string_view localeId, const std::string& english) {
  const ScopedLocale scope(localeId);
  return translateText(english);
}

// The built-in document that `document` was opened as, identified by its title or by a caption;
// null if none.
const Document* findOriginalDocument(const Document& document) {
  const auto hasCaption = [&](const LessonStep& original) {
    return !original.caption.empty() &&
           std::ranges::contains(document.steps, translateInto(document.locale, original.caption),
                                 &LessonStep::caption);
  };
  for (const auto* library : {&getLessons(), &getTextbookFigures()})
    for (const Lesson& lesson : *library)
      if (translateInto(document.locale, lesson.document.title) == document.title ||
          std::ranges::any_of(lesson.document.steps, hasCaption))
        return &lesson.document;
  return nullptr;
}

// Null unless `kernel` has a gallery kernel's definition, and its name in the locale.
const GalleryKernel* findOriginalKernel(const Kernel& kernel, std::string_view localeId) {
  const auto* source = std::get_if<KernelSource>(&kernel.definition);
  for (const auto getKernels : {getGalleryKernels, getPythonGalleryKernels,
                                getFortranGalleryKernels, getFormulaGalleryKernels})
    for (const GalleryKernel& entry : getKernels())
      if ((source != nullptr ? source->text == entry.source.text
                             : entry.numbers == std::get<NumericKernel>(kernel.definition)) &&
          translateInto(localeId, entry.name) == kernel.name)
        return &entry;
  return nullptr;
}

} // namespace

std::string getDocumentLocale(const Document& document) {
  const ScopedLocale scope(document.locale);
  return getLocaleId();
}

void setDocumentLocale(Document& document, std::string_view localeId) {
  const std::string newLocale(localeId == englishLocaleId ? "" : localeId);
  if (newLocale == document.locale) return;
  if (const Document* original = findOriginalDocument(document)) {
    std::map<std::string, std::string> replacements;
    Document english = *original;
    visitTexts(english, [&](const std::string& text) {
      replacements.emplace(translateInto(document.locale, text), translateInto(newLocale, text));
    });
    visitTexts(document, [&](std::string& text) {
      if (const auto found = replacements.find(text); found != replacements.end())
        text = found->second;
    });
  }
  visitScenes(document, [&](Scene& scene) {
    for (Kernel& kernel : scene.kernels)
      if (const GalleryKernel* entry = findOriginalKernel(kernel, document.locale))
        kernel.name = translateInto(newLocale, entry->name);
  });
  document.locale = newLocale;
}

Document translateBuiltInDocument(Document document) {
  if (getLocaleId() == englishLocaleId) return document;
  visitTexts(document, [](std::string& text) { text = translateText(text); });
  document.locale = getLocaleId();
  return document;
}

} // namespace rafter::inline lesson
