#pragma once

#include "core/base/enum_names.h"
#include "core/document/scene.h"

namespace rafter::inline document {

// What a step asks about its selected kernel before it shows the answer.
enum class QuestionType : std::uint8_t {
  None,
  Position,
  Binding,
  Rate,
  Counts,
  Traffic,
  InitiationInterval,
  Numeric,
};

constexpr EnumName getEnumName(QuestionType questionType) {
  switch (questionType) {
  case QuestionType::None: return {"nothing", "No question"};
  case QuestionType::Position: return {"position", "Ask: where will it land?"};
  case QuestionType::Binding: return {"binding", "Ask: what binds it?"};
  case QuestionType::Rate: return {"rate", "Ask: how fast at best?"};
  case QuestionType::Counts: return {"counts", "Ask: flops and bytes?"};
  case QuestionType::Traffic: return {"traffic", "Ask: bytes moved?"};
  case QuestionType::InitiationInterval: return {"ii", "Ask: what II?"};
  case QuestionType::Numeric: return {"number", "Ask: a number of your own"};
  }
  return {};
}

// The answer to a Numeric question.
struct NumericAnswer {
  std::string expression; // arithmetic on placeholders: "{bound} / {peak} * 100"
  std::string unit;
  double tolerance = 0.05; // as a fraction of the value
  bool operator==(const NumericAnswer&) const = default;
};

// What a worksheet's variants draw from. An empty list keeps the scene's own values.
struct VariantRanges {
  std::vector<ParameterValues> parameters;
  std::vector<std::string> machines; // preset ids
  bool operator==(const VariantRanges&) const = default;
};

// The title, caption, prompt and notes may hold placeholders such as {bound}.
struct LessonStep {
  std::string title;
  std::string caption; // with a question, it appears with the answer
  QuestionType questionType = QuestionType::None;
  std::string prompt;     // empty: the question's usual wording
  std::string notes;      // shown only in the presenter view
  bool showsCode = false; // beside the chart, when it is presented or exported
  bool showsDerivation = false;
  bool showsDetailOnly = false; // the detail view replaces the chart
  bool hasOwnAxes = false;      // it keeps its zoom, whereas the other steps share one pair of axes
  bool usesHostMachine = false; // the scene's machine is a placeholder until the host is measured
  std::optional<NumericAnswer> numericAnswer;
  std::optional<VariantRanges> variantRanges;
  Scene scene;
  bool operator==(const LessonStep&) const = default;
};

struct Document {
  Scene scene;
  std::string title; // of the lesson
  std::vector<LessonStep> steps;
  std::optional<int> currentStep; // the one that `scene` started from
  std::string locale;             // the language of figures and handouts, such as "de"
  bool operator==(const Document&) const = default;
};

// The id of the kernel whose results the panels withhold, or 0: the subject of an open question, or
// the selected kernel while it is not on the chart and a later step asks about it.
int getConcealedKernelId(const Document& document);

} // namespace rafter::inline document
