#pragma once

#include <cstddef>
#include <set>
#include <unordered_map>
#include <vector>

namespace rafter::frontend {

struct FunctionInfo;
struct AstNode;

// Attributes each emitted flop to the innermost expression that is being evaluated.
class FlopAttribution {
public:
  struct ExpressionFlops {
    int index = 0;
    int flops = -1;      // of one evaluation, without those of its operands; -1 before the first
    bool varies = false; // its evaluations differ in flops, or it stands for a loop
  };

  // `loopDepth` is the number of loops that are open in the nest.
  void beginEvaluation(const AstNode& node, const FunctionInfo* function, std::size_t loopDepth) {
    if (discardDepth > 0) return;
    if (function != nullptr) functions.insert(function);
    const ExpressionFlops first{.index = static_cast<int>(expressions.size())};
    stack_.push_back({&expressions.try_emplace(&node, first).first->second, loopDepth});
  }

  void endEvaluation() {
    if (discardDepth > 0) return;
    const Evaluation& evaluation = stack_.back();
    ExpressionFlops& expression = *evaluation.expression;
    expression.varies |= expression.flops >= 0 && expression.flops != evaluation.flops;
    expression.flops = evaluation.flops;
    stack_.pop_back();
  }

  // Returns the index of the expression that `flops` are attributed to, or -1.
  int addFlops(int flops, std::size_t loopDepth) {
    if (flops == 0 || discardDepth > 0 || stack_.empty()) return -1;
    Evaluation& evaluation = stack_.back();
    evaluation.flops += flops;
    evaluation.expression->varies |= loopDepth != evaluation.loopDepth;
    return evaluation.expression->index;
  }

  std::unordered_map<const AstNode*, ExpressionFlops> expressions;
  std::set<const FunctionInfo*> functions; // that contain those expressions
  int discardDepth = 0;                    // above 0, emitted operations do not enter the nest

private:
  struct Evaluation {
    ExpressionFlops* expression = nullptr;
    std::size_t loopDepth = 0;
    int flops = 0;
  };
  std::vector<Evaluation> stack_;
};

} // namespace rafter::frontend
