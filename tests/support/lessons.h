#pragma once

#include "core/lesson/library.h"
#include "core/lesson/translated_document.h"

#include <stdexcept>

namespace rafter::test {

// A built-in lesson in the current locale. The test links core_lesson.
inline Document loadLesson(const std::string& id) {
  for (const Lesson& builtIn : getLessons())
    if (builtIn.id == id) return translateBuiltInDocument(builtIn.document);
  throw std::invalid_argument("there is no lesson " + id);
}

} // namespace rafter::test
