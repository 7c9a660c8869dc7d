#include "core/wording/compiled_code.h"

#include "core/analysis/estimate_compiled.h"
#include "core/assembly/hot_loop.h"
#include "core/base/message.h"
#include "core/base/number_format.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace rafter::inline wording {
namespace {

Message describeInspectionFailure(InspectionFailure failure, const std::string& detail) {
  switch (failure) {
  case InspectionFailure::UnsupportedCompiler: return makeMessage("compiled.other-compiler");
  case InspectionFailure::UnsupportedProcessor: return makeMessage("compiled.other-processor");
  case InspectionFailure::CallTooLong:
    return makeMessage("compiled.call-too-long", {{"limit", maxInspectedCallSeconds}});
  case InspectionFailure::CountingFailed:
    return makeMessage("compiled.counting-failed", {{"detail", detail}});
  case InspectionFailure::SchedulerMissing: return makeMessage("compiled.scheduler-missing");
  case InspectionFailure::SchedulerFailed:
    return makeMessage("compiled.scheduler-failed", {{"detail", detail}});
  }
  return {};
}

Message describeInstructionCount(const InstructionCount& entry) {
  const double count = entry.count;
  switch (entry.kind) {
  case InstructionClass::Fma: return makeMessage("compiled.mix-fma", {{"number", count}});
  case InstructionClass::Add: return makeMessage("compiled.mix-add", {{"number", count}});
  case InstructionClass::Multiply: return makeMessage("compiled.mix-multiply", {{"number", count}});
  case InstructionClass::Divide: return makeMessage("compiled.mix-divide", {{"number", count}});
  case InstructionClass::Load: return makeMessage("compiled.mix-load", {{"number", count}});
  case InstructionClass::Store: return makeMessage("compiled.mix-store", {{"number", count}});
  case InstructionClass::Shuffle: return makeMessage("compiled.mix-shuffle", {{"number", count}});
  case InstructionClass::OtherVector: return makeMessage("compiled.mix-other", {{"number", count}});
  case InstructionClass::Integer: return makeMessage("compiled.mix-integer", {{"number", count}});
  case InstructionClass::Branch: return makeMessage("compiled.mix-branch", {{"number", count}});
  case InstructionClass::Call: return makeMessage("compiled.mix-call", {{"number", count}});
  }
  return {};
}

std::int64_t roundCount(double count) {
  return std::llround(std::min(count, 9e18));
}

Message describeVectorWidth(const HotLoop& loop) {
  const Message subject = !loop.isLoop ? makeMessage("compiled.straight-line")
                          : loop.sourceLine > 0
                              ? makeMessage("compiled.loop-at-line", {{"line", loop.sourceLine}})
                              : makeMessage("compiled.loop");
  if (loop.vectorBits == 0) return makeMessage("compiled.scalar", {{"loop", subject}});
  Message width =
      loop.lanes > 0
          ? makeMessage("compiled.vector-lanes",
                        {{"loop", subject}, {"bits", loop.vectorBits}, {"lanes", loop.lanes}})
          : makeMessage("compiled.vector", {{"loop", subject}, {"bits", loop.vectorBits}});
  if (loop.vectorFlops >= 0.995 * loop.flops) return width;
  return joinSentences({width, makeMessage("compiled.scalar-flops",
                                           {{"fraction", 1 - loop.vectorFlops / loop.flops}})});
}

std::vector<Message> describeRemarks(const HotLoop& loop) {
  std::vector<Message> sentences;
  sentences.reserve(loop.remarks.size() + 1);
  for (const NumberedLine& remark : loop.remarks)
    sentences.push_back(
        remark.line > 0
            ? makeMessage("compiled.remark-at-line", {{"line", remark.line}, {"text", remark.text}})
            : makeMessage("compiled.remark", {{"text", remark.text}}));
  if (loop.vectorBits == 0 && loop.isReportedVectorized)
    sentences.push_back(makeMessage("compiled.scalar-version"));
  if (loop.vectorBits == 0 && loop.isLoop && loop.remarks.empty())
    sentences.push_back(makeMessage("compiled.no-remark"));
  return sentences;
}

Message describeIterations(const HotLoop& loop) {
  Message count = makeMessage("compiled.iterations", {{"count", roundCount(loop.iterations)},
                                                      {"fraction", loop.instructionFraction}});
  if (!loop.isLoop) return count;
  return joinSentences({loop.sourceIterations ? makeMessage("compiled.source-iterations",
                                                            {{"count", *loop.sourceIterations}})
                                              : makeMessage("compiled.source-iterations-unknown"),
                        count});
}

Message describeInstructionMix(const HotLoop& loop) {
  double total = 0;
  std::vector<Message> parts;
  for (const InstructionCount& entry : loop.mix) {
    total += entry.count;
    if (entry.count >= 0.005) parts.push_back(describeInstructionCount(entry));
  }
  return makeMessage("compiled.mix", {{"total", total},
                                      {"parts", parts},
                                      {"flops", loop.flops},
                                      {"loads", loop.loads},
                                      {"stores", loop.stores}});
}

Message describeLibraryCalls(const CompiledCode& code) {
  std::vector<Message> calls;
  calls.reserve(code.libraryCalls.size());
  for (const LibraryCallCount& call : code.libraryCalls)
    calls.push_back(makeMessage("compiled.library-call",
                                {{"function", call.function}, {"count", roundCount(call.count)}}));
  return makeMessage("compiled.library-calls", {{"calls", calls}});
}

// Control characters of the user's source must not reach a terminal.
std::string replaceControlCharacters(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, ' ');
  return text;
}

} // namespace

std::vector<std::string> CompiledCodeSummary::listSentences() const {
  std::vector<std::string> sentences{headline};
  sentences.append_range(reasons);
  sentences.insert(sentences.end(), {iterations, mix});
  sentences.append_range(notes);
  std::erase(sentences, "");
  return sentences;
}

CompiledCodeSummary summarizeCompiledCode(const CompiledCode& code) {
  CompiledCodeSummary summary;
  std::vector<Message> notes;
  if (const std::optional<HotLoop>& loop = code.hotLoop) {
    summary.headline =
        formatMessage(isHotLoopVectorized(code).has_value() ? describeVectorWidth(*loop)
                                                            : makeMessage("compiled.library-loop"));
    summary.reasons = formatMessages(describeRemarks(*loop));
    summary.iterations = formatMessage(describeIterations(*loop));
    summary.mix = formatMessage(describeInstructionMix(*loop));
    if (loop->cycles)
      notes.push_back(makeMessage("compiled.cycles", {{"cycles", *loop->cycles},
                                                      {"model", code.processorModel},
                                                      {"limit", describeCoreLimit(loop->limit)}}));
  } else if (!code.libraryCalls.empty()) {
    summary.headline = translateMessage("compiled.library-only");
  }
  if (!code.libraryCalls.empty()) notes.push_back(describeLibraryCalls(code));
  if (code.failure) notes.push_back(describeInspectionFailure(*code.failure, code.failureDetail));
  summary.notes = formatMessages(notes);
  return summary;
}

std::string formatAssemblyListing(const HotLoop& loop) {
  constexpr std::size_t maxColumnWidth = 56;
  std::size_t width = 0;
  for (const ListedInstruction& instruction : loop.instructions)
    width = std::max(width, std::min(instruction.text.size(), maxColumnWidth));
  std::string text;
  int previousLine = 0;
  for (const ListedInstruction& instruction : loop.instructions) {
    if (!instruction.label.empty()) text.append(instruction.label).append(":\n");
    const bool isConditional = std::abs(instruction.executions - 1) > 0.005;
    std::string row =
        std::format("{:>6} {:<{}}", isConditional ? formatPercent(instruction.executions) : "",
                    instruction.text, width);
    if (instruction.line > 0) row += std::format("  {:>4}", instruction.line);
    const auto source = std::ranges::find(loop.source, instruction.line, &NumberedLine::line);
    if (source != loop.source.end() && instruction.line != previousLine)
      row.append("  ").append(source->text,
                              std::min(source->text.find_first_not_of(" \t"), source->text.size()));
    previousLine = instruction.line;
    row = replaceControlCharacters(std::move(row));
    text.append(row, 0, row.find_last_not_of(' ') + 1).append("\n");
  }
  if (const auto omittedCount = loop.instructionCount - std::ssize(loop.instructions);
      omittedCount > 0)
    text.append(translateMessage("compiled.omitted", {{"count", omittedCount}})).append("\n");
  return text;
}

std::vector<std::string> describeCounterTraffic(const CounterTraffic& traffic) {
  std::vector<Message> sentences;
  sentences.reserve(traffic.levels.size() + 1);
  for (const CountedLevel& level : traffic.levels)
    sentences.push_back(makeMessage("counters.level", {{"level", getLevelName(level.level)},
                                                       {"bytes", level.bytes},
                                                       {"events", level.events},
                                                       {"simulated", level.simulatedBytes}}));
  if (!traffic.levels.empty()) sentences.push_back(makeMessage("counters.omissions"));
  if (traffic.failure)
    sentences.push_back(
        makeMessage(traffic.failure == CounterFailure::NotPermitted   ? "counters.not-permitted"
                    : traffic.failure == CounterFailure::NotScheduled ? "counters.not-scheduled"
                                                                      : "counters.unavailable"));
  return formatMessages(sentences);
}

} // namespace rafter::inline wording
