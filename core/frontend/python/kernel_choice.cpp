#include "core/frontend/python/kernel_choice.h"

#include "core/base/message.h"
#include "core/kernel/lexer.h"

#include <algorithm>

namespace rafter::frontend::python {
namespace {

struct WorkEstimate {
  double own = 0;
  double total = 0; // with the functions that it calls
  int loopDepth = 0;
  bool isDriver = false; // it reads a timer, prints, or draws random numbers
};

// Counts operators, and weights each enclosing loop.
class WorkEstimator {
public:
  explicit WorkEstimator(const SyntaxNode& module) : module_(module) {}

  WorkEstimate estimate(const SyntaxNode& scope) {
    constexpr int maxCallDepth = 8;
    if (!estimates_.try_emplace(&scope).second || callDepth_ >= maxCallDepth)
      return estimates_[&scope];
    WorkEstimate work;
    ++callDepth_;
    for (const SyntaxNode* statement : scope.list("body")) add(*statement, 1, 0, work);
    --callDepth_;
    return estimates_[&scope] = work;
  }

private:
  void add(const SyntaxNode& node, double weight, int depth, WorkEstimate& work) {
    constexpr double loopWeight = 8;
    if (isInWordList(node.kind, "FunctionDef ClassDef JoinedStr") || node.role == "slice") return;
    bool isWork = isInWordList(node.kind, "BinOp AugAssign") ||
                  (node.kind == "Subscript" && node.role == "targets");
    if (node.kind == "Call") {
      const std::string path = getDottedName(node.get("func"));
      if (path == "print" || path.contains("time") || path.contains("perf_counter") ||
          path.contains("rand") || path.starts_with("plt.")) {
        work.isDriver = true;
        return;
      }
      const SyntaxNode* callee = findFunction(module_, path);
      if (callee != nullptr && !isSetupFunction(path)) {
        const WorkEstimate inner = estimate(*callee);
        work.total += weight * inner.total;
        work.loopDepth = std::max(work.loopDepth, depth + inner.loopDepth);
      }
      isWork = callee == nullptr && path.contains('.') && !path.ends_with("_like") &&
               !isInWordList(node.get("func").text,
                             "zeros ones empty full arange linspace astype reshape");
    }
    if (isWork) {
      work.own += weight;
      work.total += weight;
    }
    const bool isLoop = isInWordList(node.kind, "For While");
    work.loopDepth = std::max(work.loopDepth, depth);
    for (const SyntaxNode& child : node.children)
      if (child.role != "iter")
        add(child, isLoop ? weight * loopWeight : weight, isLoop ? depth + 1 : depth, work);
  }

  const SyntaxNode& module_;
  std::map<const SyntaxNode*, WorkEstimate> estimates_;
  int callDepth_ = 0;
};

} // namespace

const SyntaxNode* findFunction(const SyntaxNode& module, const std::string& name) {
  const SyntaxNode* found = nullptr;
  for (const SyntaxNode& node : module.children)
    if (node.text == name && node.kind == "FunctionDef") found = &node;
  return found;
}

bool isSetupFunction(const std::string& name) {
  return std::ranges::any_of(std::initializer_list<std::string_view>{"init", "setup", "make_",
                                                                     "create", "generate", "plot",
                                                                     "test", "check"},
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

const SyntaxNode* chooseKernel(const SyntaxNode& module, const KernelSource& source,
                               ParseResult& result) {
  WorkEstimator estimator(module);
  const SyntaxNode *chosen = nullptr, *containing = nullptr;
  std::pair<bool, double> best{false, 0};
  for (const SyntaxNode& node : module.children) {
    if (node.kind != "FunctionDef") continue;
    const WorkEstimate work = estimator.estimate(node);
    const LineRange lines{node.range.line, node.range.endLine};
    result.functions.push_back(node.text);
    result.kernels.push_back({.function = node.text, .lines = lines, .loopDepth = work.loopDepth});
    if (source.lines && lines.contains(*source.lines)) {
      if (source.lines->first != source.lines->last && *source.lines != lines)
        throw InputError(
            translateMessage("python.partial-function", {{"first", source.lines->first},
                                                         {"last", source.lines->last},
                                                         {"function", node.text}}),
            translateMessage("python.partial-function-hint"), node.range);
      containing = &node;
    }
    const std::pair score{work.total > 0 && !work.isDriver && !isSetupFunction(node.text) &&
                              node.text != "main",
                          work.total};
    if (score < best) continue;
    best = score;
    chosen = &node;
  }
  if (source.lines) {
    chosen = containing;
  } else if (!source.function.empty()) {
    chosen = findFunction(module, source.function);
    if (chosen == nullptr)
      throw InputError(translateMessage("python.unknown-function", {{"name", source.function}}));
  } else if (const WorkEstimate work = estimator.estimate(module);
             work.own > best.second && (!best.first || work.total > work.own)) {
    chosen = nullptr;
  }
  for (std::size_t i = 0; chosen != nullptr && i < result.kernels.size(); ++i)
    if (result.kernels[i].lines.first == chosen->range.line)
      result.selectedKernel = static_cast<int>(i);
  return chosen;
}

} // namespace rafter::frontend::python
