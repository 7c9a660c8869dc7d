#include "core/analysis/analysis.h"
#include "core/base/localized_number.h"
#include "core/frontend/frontend.h"
#include "core/kernel/gallery.h"
#include "core/lesson/grade_intervals.h"
#include "core/lesson/worksheet/variant_space.h"
#include "core/lesson/worksheet/worksheet.h"
#include "core/machine/presets.h"
#include "tests/fuzz/invariant.h"
#include "tests/fuzz/mutators.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

namespace rafter::fuzz {
namespace {

constexpr std::string_view questionTokens =
    "{bound}`{peak}`{time}`{moved:L2}`{intensity}`{size:cols}`{cache:L3}`{ridge@sx-9}`{cores}`"
    "{bound#1 / peak}`{bound % peak}`{measured|none}`{live:x}`{ii}`{formula}`{`}`#2`@all`:L1`|`"
    "min(`max(`sqrt(`log2(`ceil(`(`)`,`.`;`=`+`-`*`/`^`:`:x2`:+1`:x1.01`0`1`1e308`1e-320`2^63`"
    "6000`6 000`1,000`9223372036854775807`million`亿`⁸`，`\u00a0` B`rows`cols`threads";

std::string insertQuestionToken(std::string text, RandomSource& random) {
  return text.replace(random.nextBelow(text.size() + 1),
                      random.isOneIn(2) ? 0 : random.nextBelow(8),
                      random.pickAlternative(questionTokens));
}

Results evaluateStencil(const Scene& scene) {
  static const auto nest =
      std::make_shared<const LoopNest>(parse(findGalleryKernel("five_point")->source).nest.value());
  const Kernel& kernel = scene.kernels.front();
  KernelResult result{.nest = nest};
  try {
    result.analysis = std::make_shared<const Analysis>(analyze(
        *nest, kernel.sizes, {.method = TrafficMethod::Model}, scene.machine, scene.threads));
  } catch (const InputError& inputError) {
    result.diagnostics.push_back(inputError.diagnostic());
  }
  return {{kernel.id, result}};
}

// A web page grades with the intervals, and the window with gradeValue.
void checkGrading(const AnswerField& field, const std::string& typedAnswer) {
  checkInvariant(std::isfinite(field.value), "an answer is not finite");
  gradeText(field, typedAnswer);
  const std::vector<GradeInterval> intervals = listGradeIntervals(field, field.tolerance);
  for (const double value : {field.value, parseLocalizedNumber(typedAnswer).value_or(1)}) {
    const auto next = std::ranges::upper_bound(intervals, value, {}, &GradeInterval::minValue);
    checkInvariant(next != intervals.begin() && std::prev(next)->grade.kind ==
                                                    gradeValue(field, value, field.tolerance).kind,
                   "the grade intervals disagree with gradeValue");
  }
}

} // namespace
} // namespace rafter::fuzz

// The input's lines are a prompt, an answer expression, variant ranges and a student's answer.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rafter;
  static const Scene scene = [] {
    Scene result{.machine = preset("xeon-e5-2680").value(), .overlays = {preset("sx-9").value()}};
    result.addKernel(makeGalleryKernel("five_point").value());
    return result;
  }();
  static const Results results = fuzz::evaluateStencil(scene);

  std::array<std::string, 4> lines;
  std::istringstream input(std::string(data, data + size));
  for (std::string& line : lines) std::getline(input, line);
  const auto& [prompt, expression, ranges, typedAnswer] = lines;
  if (const auto integer = parseLocalizedInteger(typedAnswer); integer && *integer >= 0)
    fuzz::checkInvariant(parseLocalizedInteger(std::to_string(*integer)) == integer,
                         "a printed integer is read as another");
  try {
    LessonStep step{.questionType = QuestionType::Numeric, .prompt = prompt, .scene = scene};
    step.numericAnswer = NumericAnswer{expression, "B"};
    step.variantRanges = VariantRanges{.parameters = parseParameterRanges(ranges)};
    const Worksheet worksheet =
        buildWorksheet({step}, {results}, {.variantCount = 1}, fuzz::evaluateStencil);
    exportAnswerKeyCsv(worksheet);
    fuzz::checkGrading(worksheet.variants.at(0).at(0)->quiz.fields.at(0), typedAnswer);
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): a rejection is a valid result
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t maxSize, unsigned seed) {
  return rafter::fuzz::applyMutator(rafter::fuzz::insertQuestionToken, data, size, maxSize, seed);
}
