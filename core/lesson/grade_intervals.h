#pragma once

#include "core/lesson/quiz.h"

#include <vector>

namespace rafter::inline lesson {

struct GradeInterval {
  double minValue = 0; // inclusive; the interval ends where the next one starts
  Grade grade;
};

// Tabulates gradeValue(field, value, tolerance) for every finite value, in ascending order, so that
// a web page can grade a number by comparisons alone.
std::vector<GradeInterval> listGradeIntervals(const AnswerField& field, double tolerance);

} // namespace rafter::inline lesson
