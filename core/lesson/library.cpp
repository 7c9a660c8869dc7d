#include "core/lesson/library.h"

#include "core/base/files.h"
#include "core/formats/document_file.h"
#include "core/lesson/steps.h"

#include <cstdlib>

namespace rafter::inline lesson {
namespace {

std::vector<Lesson> readLessons(std::string_view directoryName) {
  std::set<std::pair<long, std::filesystem::path>> files; // by the number that starts the name
  std::error_code directoryError;
  for (const auto& entry :
       std::filesystem::directory_iterator(getResourcePath(directoryName), directoryError))
    if (entry.path().extension() == ".rafter")
      files.emplace(std::strtol(entry.path().filename().c_str(), nullptr, 10), entry.path());

  std::vector<Lesson> loadedLessons;
  for (const auto& [number, file] : files) {
    const std::string stem = file.stem().string();
    const std::size_t start = stem.find_first_not_of("0123456789-");
    Lesson lesson{stem.substr(start == std::string::npos ? 0 : start), loadDocument(file)};
    if (lesson.document.title.empty()) lesson.document.title = lesson.id;
    if (!lesson.document.steps.empty()) goToStep(lesson.document, 0);
    loadedLessons.push_back(std::move(lesson));
  }
  return loadedLessons;
}

} // namespace

const std::vector<Lesson>& getLessons() {
  static const std::vector<Lesson> loadedLessons = readLessons("lessons");
  return loadedLessons;
}

const std::vector<Lesson>& getTextbookFigures() {
  static const std::vector<Lesson> loadedFigures = readLessons("figures");
  return loadedFigures;
}

} // namespace rafter::inline lesson
