#include "core/lesson/worksheet/givens.h"

#include "core/lesson/numeric_question.h"
#include "core/lesson/placeholder_reference.h"
#include "core/lesson/quiz.h"
#include "core/machine/display_names.h"

#include <algorithm>

namespace rafter::inline lesson {
namespace {

// The kinds of fact that an answer depends on.
struct AnswerInputs {
  bool roofs = false;
  bool traffic = false;
  bool countRule = false;
  bool latencies = false;
};

AnswerInputs findAnswerInputs(const LessonStep& step) {
  const QuestionType type = step.questionType;
  const bool asksBound =
      type == QuestionType::Position || type == QuestionType::Binding || type == QuestionType::Rate;
  AnswerInputs inputs{.roofs = asksBound,
                      .traffic = asksBound || type == QuestionType::Traffic,
                      .countRule = type == QuestionType::Counts,
                      .latencies = type == QuestionType::InitiationInterval};
  for (const PlaceholderReference& reference :
       listPlaceholderReferences(getAnswerExpression(step))) {
    const std::string_view name = reference.definition->name;
    const bool isBound = isOneOf(name, {"bound", "time", "sequence", "expected"});
    inputs.roofs |= isBound || isOneOf(name, {"peak", "bandwidth", "ridge", "cores"});
    inputs.traffic |= isBound || isOneOf(name, {"moved", "read", "allocated", "written",
                                                "intensity", "cache", "sectors", "banks"});
    inputs.countRule |= isOneOf(name, {"bytes", "loads", "stores", "arithmetic"});
    inputs.latencies |= isOneOf(name, {"ii", "cycles"});
  }
  inputs.latencies |= inputs.roofs && step.scene.machine.kind == MachineKind::Fpga;
  return inputs;
}

bool needsTrafficSimulation(const Traffic& traffic) {
  const auto isIrregular = [](const Message& assumption) {
    return isOneOf(assumption.id,
                   {"traffic.lockstep", "traffic.indirect-indices", "traffic.generated-indices"});
  };
  return traffic.gpu || std::ranges::any_of(traffic.assumptions, isIrregular) ||
         std::ranges::any_of(traffic.levels.values, [](const std::optional<LevelTraffic>& level) {
           return level && (level->conflicts || level->range);
         });
}

// Returns the assumption as a sheet states it. Empty for one that is a result, or is about Rafter's
// settings.
Message adaptAssumption(const Message& assumption, bool includesTraffic) {
  const std::string& id = assumption.id;
  if (id == "python.unfused") return makeMessage("sheet.rule-array-passes");
  if (id.starts_with("counts.data-branch")) return makeMessage("sheet.rule-branches");
  if (isOneOf(id, {"source.assumed-tile-sizes", "source.undefined-size", "source.missing-headers"}))
    return {};
  const bool isAboutCode = id.starts_with("source.") || id.starts_with("python.") ||
                           id.starts_with("fortran.") || id.starts_with("counts.register-arrays") ||
                           id == "counts.math-call";
  const bool isAboutTraffic =
      id.starts_with("gpu.") || id.starts_with("launch.") ||
      isOneOf(id, {"traffic.ideal-cache", "traffic.array-passes", "traffic.contiguous-rows",
                   "traffic.indirect-indices", "traffic.generated-indices", "traffic.lockstep",
                   "traffic.thread-partition", "sizes.data-subscripts"});
  return isAboutCode || id == "link.whole-arrays" || (includesTraffic && isAboutTraffic)
             ? assumption
             : Message{};
}

void addUniqueMessage(std::vector<Message>& messages, const Message& message) {
  if (!message.empty() && !std::ranges::contains(messages, message)) messages.push_back(message);
}

class GivenCollector {
public:
  GivenCollector(const LessonStep& step, const Results& results, bool isTrafficAsked)
      : step_(step), machine_(step.scene.machine), results_(results),
        inputs_(findAnswerInputs(step)),
        mayStateTraffic_(!isTrafficAsked && (step.questionType == QuestionType::Binding ||
                                             step.questionType == QuestionType::Rate)) {}

  Givens buildGivens() {
    givens_.hasRoofs = inputs_.roofs;
    givens_.machine.heading =
        makeMessage("sheet.machine", {{"name", translateText(machine_.name)}});
    for (const int id : listQuestionKernelIds(step_))
      if (const auto result = results_.find(id);
          result != results_.end() && result->second.analysis)
        addKernel(*step_.scene.findKernel(id), result->second);
    addStatedOperands();
    return std::move(givens_);
  }

private:
  void addMachineFact(const Message& fact) { addUniqueMessage(givens_.machine.facts, fact); }
  void addKernelFact(const Message& fact) { addUniqueMessage(givens_.kernels.back().facts, fact); }
  void addRule(const Message& rule) { addUniqueMessage(givens_.rules, rule); }

  void addKernel(const Kernel& kernel, const KernelResult& result) {
    const Analysis& analysis = *result.analysis;
    givens_.kernels.push_back({.heading = makeMessage("sheet.kernel", {{"name", kernel.name}})});
    if (machine_.cores > 1 && (inputs_.roofs || (inputs_.traffic && analysis.fromCode)))
      addMachineFact(
          makeMessage("sheet.cores", {{"used", analysis.threads}, {"total", machine_.cores}}));
    if (inputs_.roofs) addRoofs(analysis);
    if (const auto* numbers = std::get_if<NumericKernel>(&kernel.definition))
      addNumbers(*numbers, analysis);
    else
      addCode(kernel, result);
    const bool needsElementBytes = inputs_.countRule || inputs_.traffic;
    for (const Message& fact : listKernelSettings(kernel, result, needsElementBytes))
      addKernelFact(fact);
  }

  void addRoofs(const Analysis& analysis) {
    if (const std::optional<ComputeRate>& peak = analysis.roofs.compute)
      addMachineFact(
          makeMessage(peak->precision == Precision::Any ? "sheet.peak" : "sheet.peak-mode",
                      {{"mode", describeComputeMode(peak->mode())}, {"gflops", peak->gflops}}));
    if (machine_.kind == MachineKind::Fpga && machine_.clockGhz)
      addMachineFact(makeMessage("sheet.clock", {{"mhz", *machine_.clockGhz * 1000}}));
    std::vector<Message> bandwidths;
    for (const MemoryLevel level : allLevels)
      if (const std::optional<BandwidthRate>& roof = analysis.roofs.bandwidth[level])
        bandwidths.push_back(makeMessage("sheet.level-bandwidth",
                                         {{"level", getLevelName(level)}, {"gbs", roof->gbs}}));
    if (!bandwidths.empty())
      addMachineFact(makeMessage("sheet.bandwidths", {{"bandwidths", bandwidths}}));
    if (analysis.link)
      addMachineFact(makeMessage(
          "sheet.link", {{"link", analysis.link->rate.name}, {"gbs", analysis.link->rate.gbs}}));
  }

  void addIntensity(const Analysis& analysis, MemoryLevel level) {
    addKernelFact(makeMessage("sheet.intensity", {{"level", getLevelName(level)},
                                                  {"intensity", *analysis.intensity[level]}}));
    givens_.statesIntensity |= givens_.kernels.size() == 1 && level == analysis.markerLevel;
  }

  void addNumbers(const NumericKernel& numbers, const Analysis& analysis) {
    const auto describeAmount = [](const std::string& formula, double value) {
      return formula.empty() ? makeMessage("sheet.amount", {{"value", value}})
                             : makeMessage("common.verbatim", {{"text", formula}});
    };
    if (analysis.flops)
      addKernelFact(makeMessage(
          "sheet.flops", {{"amount", describeAmount(numbers.formulas.flops, *analysis.flops)}}));
    for (const MemoryLevel level : allLevels) {
      const std::string& formula = numbers.formulas.bytes[level];
      if (analysis.flops && (numbers.bytes[level] || !formula.empty()))
        addKernelFact(
            makeMessage("sheet.bytes",
                        {{"level", getLevelName(level)},
                         {"amount", describeAmount(formula, numbers.bytes[level].value_or(0))}}));
      else if (analysis.intensity[level])
        addIntensity(analysis, level);
    }
    if (analysis.link)
      addKernelFact(makeMessage(
          "sheet.bytes",
          {{"level", analysis.link->rate.name},
           {"amount", describeAmount(numbers.formulas.linkBytes, analysis.link->bytes)}}));
  }

  void addCode(const Kernel& kernel, const KernelResult& result) {
    const Analysis& analysis = *result.analysis;
    givens_.kernels.back().code = std::get<KernelSource>(kernel.definition).text;
    if (result.functions.size() > 1)
      addKernelFact(makeMessage("sheet.function", {{"name", result.nest->function}}));
    const bool statesTraffic = mayStateTraffic_ && needsTrafficSimulation(analysis.traffic);
    const bool derivesTraffic = inputs_.traffic && !statesTraffic;
    if (step_.questionType != QuestionType::InitiationInterval && analysis.counts.flops > 0 &&
        !statesTraffic)
      addRule(makeMessage("sheet.rule-flops"));
    if (inputs_.countRule) addCountRule(analysis.counts.rule);
    if (hasSeveralInnermostLoops(analysis) && !inputs_.roofs && !inputs_.latencies)
      addRule(makeMessage("sheet.rule-average"));
    if (statesTraffic) addStatedTraffic(analysis);
    if (derivesTraffic) addTrafficModel(kernel.options, analysis);
    if (inputs_.latencies) {
      for (const Message& fact :
           listLatencyGivens(*result.nest, machine_, kernel.options.reorderSums))
        addMachineFact(fact);
      if (machine_.kind == MachineKind::Fpga) addRule(makeMessage("sheet.rule-pipeline"));
    }
    for (const Message& assumption : analysis.assumptions)
      addRule(adaptAssumption(assumption, derivesTraffic));
  }

  void addCountRule(CountRule rule) {
    addRule(makeMessage(rule == CountRule::LoadsOnly ? "sheet.rule-loads" : "sheet.rule-stores"));
    addRule(makeMessage(rule == CountRule::EveryReference ? "sheet.rule-every-reference"
                                                          : "sheet.rule-registers"));
  }

  void addStatedTraffic(const Analysis& analysis) {
    for (const MemoryLevel level : allLevels) {
      const std::optional<LevelTraffic>& traffic = analysis.traffic.levels[level];
      if (!traffic || !analysis.roofs.bandwidth[level]) continue;
      if (analysis.intensity[level])
        addIntensity(analysis, level);
      else
        addKernelFact(
            makeMessage("sheet.traffic",
                        {{"level", getLevelName(level)},
                         {"bytes", facts::divideByIterations(analysis, traffic->bytes.total())}}));
    }
  }

  void addTrafficModel(const KernelOptions& options, const Analysis& analysis) {
    givens_.hasTrafficModel = true;
    const bool isSimulated = analysis.traffic.method != TrafficMethod::Model;
    for (const Cache& cache : machine_.caches) {
      const Message geometry = makeMessage(
          isSimulated && cache.ways ? "sheet.cache-ways" : "sheet.cache-lines",
          {{"bytes", cache.bytes}, {"line", cache.lineBytes}, {"ways", cache.ways.value_or(0)}});
      addMachineFact(makeMessage(machine_.cores == 1        ? "sheet.cache"
                                 : cache.sharedByCores == 1 ? "sheet.cache-private"
                                                            : "sheet.cache-shared",
                                 {{"level", getLevelName(cache.level)},
                                  {"geometry", geometry},
                                  {"cores", cache.sharedByCores}}));
    }
    if (machine_.caches.empty())
      addMachineFact(makeMessage("sheet.line-size", {{"line", Cache{}.lineBytes}}));
    addMachineFact(makeMessage(!machine_.writeAllocate   ? "sheet.no-write-allocate"
                               : options.streamingStores ? "sheet.streaming-stores"
                                                         : "sheet.write-allocate"));
    if (analysis.traffic.gpu) addRule(makeMessage("sheet.rule-warps"));
    if (machine_.caches.empty()) return;
    if (!analysis.traffic.gpu) addRule(makeMessage("sheet.rule-caches"));
    addRule(makeMessage(options.cold ? "sheet.rule-cold" : "sheet.rule-warm"));
    if (!inputs_.roofs) return;
    if (analysis.roofs.bandwidth[MemoryLevel::L1] && !analysis.traffic.gpu)
      addRule(makeMessage("sheet.rule-levels"));
    if (std::ranges::any_of(machine_.caches, [&](const Cache& cache) {
          return !analysis.roofs.bandwidth[cache.level];
        }))
      addRule(makeMessage("sheet.rule-unlimited-cache"));
  }

  // The operands of a numeric answer that the other facts do not determine. One that is the whole
  // answer is left to the student.
  void addStatedOperands() {
    const Scene& scene = step_.scene;
    const std::string_view expression = getAnswerExpression(step_);
    const std::optional<PlaceholderExpression> leading = parseLeadingPlaceholder(expression);
    if (leading && leading->operation == 0 && leading->length == expression.size()) return;
    const Analysis& analysis = *results_.at(scene.selectedKernelId).analysis;
    for (const PlaceholderReference& reference : listPlaceholderReferences(expression)) {
      const std::string_view name = reference.definition->name;
      const Machine* machine = findReferenceMachine(reference, scene);
      const auto value = evaluateReference(reference, scene, results_, false);
      if (machine == nullptr || !value || !value->number) continue;
      const int threads = getReferenceThreadCount(reference, scene, *machine);
      const bool usesOtherRoofs =
          isOneOf(name, {"peak", "bandwidth", "ridge", "cores"}) &&
          (threads != analysis.threads || scene.view.precision || scene.view.unit ||
           analysis.hasMixedRoof || analysis.counts.isLongDouble);
      if (!usesOtherRoofs && reference.machine.empty() &&
          !isOneOf(name, {"ceiling", "latency", "expected", "measured", "cycles"}) &&
          (name != "cache" || analysis.fromCode))
        continue;
      Message label = reference.definition->meaning;
      if (!reference.argument.empty())
        label = makeMessage("numeric.operand",
                            {{"meaning", label}, {"placeholder", reference.argument}});
      if (usesOtherRoofs || !reference.machine.empty())
        label = makeMessage(
            "sheet.on-machine",
            {{"label", label}, {"machine", translateText(machine->name)}, {"count", threads}});
      addMachineFact(makeMessage(
          "sheet.labeled",
          {{"label", label}, {"value", makeMessage("sheet.amount", {{"value", *value->number}})}}));
    }
  }

  const LessonStep& step_;
  const Machine& machine_;
  const Results& results_;
  AnswerInputs inputs_;
  bool mayStateTraffic_;
  Givens givens_;
};

} // namespace

std::vector<int> listQuestionKernelIds(const LessonStep& step) {
  const Scene& scene = step.scene;
  std::vector<int> ids{scene.selectedKernelId};
  for (const std::string_view text :
       {std::string_view(getQuestionWording(step)), getAnswerExpression(step)})
    for (const PlaceholderReference& reference : listPlaceholderReferences(text))
      for (const int id : listReferenceKernelIds(reference, scene))
        if (!std::ranges::contains(ids, id)) ids.push_back(id);
  return ids;
}

Givens collectGivens(const LessonStep& step, const Results& results, bool isTrafficAsked) {
  return GivenCollector(step, results, isTrafficAsked).buildGivens();
}

} // namespace rafter::inline lesson
