#include "core/lesson/grade_intervals.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

namespace rafter::inline lesson {
namespace {

// Values such that no grade occurs on both sides of another grade between two adjacent ones.
std::set<double> listGradeSamples(const AnswerField& field, double tolerance) {
  std::set<double> samples{0, std::numeric_limits<double>::max()};
  const auto addTarget = [&](double value) {
    const double ratio = (1 + tolerance) * (1 + 1e-9);
    for (const double sample : {value / ratio, value, value * ratio})
      if (std::isfinite(sample)) samples.insert(sample);
  };
  addTarget(field.value);
  for (const CommonMistake& mistake : field.mistakes) addTarget(mistake.value);
  return samples;
}

// The geometric mean where the magnitudes differ, so that a bisection takes about 64 steps.
double findBisectionPoint(double low, double high) {
  constexpr double minPositive = std::numeric_limits<double>::denorm_min();
  if (high <= 0) return -findBisectionPoint(-high, -low);
  if (high <= 4 * std::max(low, minPositive)) return std::midpoint(low, high);
  return std::sqrt(std::max(low, minPositive)) * std::sqrt(high);
}

} // namespace

std::vector<GradeInterval> listGradeIntervals(const AnswerField& field, double tolerance) {
  double low = std::numeric_limits<double>::lowest();
  std::vector<GradeInterval> intervals{{low, gradeValue(field, low, tolerance)}};
  const auto hasLastGrade = [&](double value) {
    const Grade grade = gradeValue(field, value, tolerance);
    return grade.kind == intervals.back().grade.kind &&
           grade.message == intervals.back().grade.message;
  };
  for (const double sample : listGradeSamples(field, tolerance)) {
    while (!hasLastGrade(sample)) {
      double high = sample;
      while (std::nextafter(low, high) < high) {
        const double middle = findBisectionPoint(low, high);
        (hasLastGrade(middle) ? low : high) = middle;
      }
      intervals.push_back({high, gradeValue(field, high, tolerance)});
      low = high;
    }
    low = sample;
  }
  return intervals;
}

} // namespace rafter::inline lesson
