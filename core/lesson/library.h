#pragma once

#include "core/document/document.h"

namespace rafter::inline lesson {

// One .rafter file each in resources/lessons, in the order of their names. The id is the name
// without its leading number: 2-counting.rafter is "counting".
struct Lesson {
  std::string id;
  Document document; // at its first step, in English; see translateBuiltInDocument
};

const std::vector<Lesson>& getLessons();

// The documents in resources/figures, named in the same way. They have a scene and no steps.
const std::vector<Lesson>& getTextbookFigures();

} // namespace rafter::inline lesson
