#pragma once

#include "core/base/message.h"
#include "core/document/document.h"
#include "core/figure/units.h"
#include "core/wording/verdict.h"

// A quiz is a step's question, built from its kernel's analysis. Each answer field has the correct
// value and the values that common mistakes produce. For the float five-point stencil's bytes at
// DRAM, 12 is correct, 8 omits write-allocate, 4 omits the store, and 24 counts every load and
// store.
namespace rafter::inline lesson {

struct CommonMistake {
  double value = 0;
  Message message;
};

enum class AnswerQuantity : std::uint8_t {
  Other,
  FlopRate,
  FlopIntensity,
  Cycles,
  IterationIntensity,
  IterationRate
};

// An answer may end with this in every language.
inline constexpr std::string_view englishIntensityUnit = "flop/B";

struct AnswerField {
  Message label;
  std::string unit;
  AnswerQuantity quantity = AnswerQuantity::Other;
  double value = 0;
  double tolerance = 0.05; // as a fraction of the value
  std::vector<CommonMistake> mistakes;
  std::vector<Message> choices; // if there are any, the value is an index
  double unitSize = 1;          // one `unit` in the chart's coordinates
};

struct Quiz {
  std::string prompt;
  std::vector<AnswerField> fields;
  std::vector<DerivationLine> derivation;
};

// Whether a value per iteration is an average over loops that differ.
bool hasSeveralInnermostLoops(const Analysis& analysis);

// The standard wording of a question that has an answer. With `mayStateIntensity`, it includes the
// intensity of a kernel that has no code.
Message makeDefaultPrompt(QuestionType questionType, const std::string& name,
                          const Analysis& analysis, bool mayStateIntensity = true);

// Null if the question has no answer for this kernel, such as the II of one given as numbers. A
// Numeric question needs its step: see buildStepQuiz.
std::optional<Quiz> buildQuiz(QuestionType questionType, const std::string& kernelName,
                              const Analysis& analysis,
                              const figure::DisplayUnits& chartUnits = {});

// Returns the derivation up to the arithmetic intensity.
std::vector<DerivationLine> buildArithmeticDerivation(const Analysis& analysis);

struct Grade {
  enum class Kind : std::uint8_t { Correct, KnownMistake, Incorrect, Unparsable };
  Kind kind = Kind::Incorrect;
  Message message;
};

// A click on the chart has a wider tolerance than a typed number.
inline constexpr double clickTolerance = 0.2;

Grade gradeValue(const AnswerField& field, double value, double tolerance);
Grade gradeText(const AnswerField& field, std::string_view text); // 0.25, 0,25, 1/4 or 20 B

std::string formatWithUnit(const AnswerField& field, double value); // with the field's unit
std::string formatAnswer(const AnswerField& field);                 // "20 B"

// The derivation without the loops' line numbers, since a slide need not show those lines.
std::vector<DerivationLine> buildSlideDerivation(Analysis analysis);

} // namespace rafter::inline lesson
