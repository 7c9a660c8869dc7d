#include "core/wording/derivation_terms.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>

namespace rafter::inline wording {
namespace {

constexpr std::size_t maxShownAddendCount = 8;

bool countsBytes(const DerivationTerm& term) {
  return term.kind == DerivationTerm::Kind::Loads || term.kind == DerivationTerm::Kind::Stores;
}

Message describeAccessedElements(const DerivationOperations& operations) {
  const int bytes = operations.elementBytes;
  const bool isInteger = operations.scalar == ScalarType::Integer;
  if (bytes == 0 || (isInteger && bytes == 4))
    return makeMessage(operations.scalar == ScalarType::Half ? "derivation.halves"
                                                             : "derivation.scalars",
                       {{"count", operations.count}, {"type", getScalarName(operations.scalar)}});
  return makeMessage(!isInteger || bytes > 8 ? "derivation.elements"
                     : bytes == 1            ? "derivation.bytes"
                                             : "derivation.integers",
                     {{"count", operations.count}, {"bytes", bytes}, {"bits", 8 * bytes}});
}

Message describeCountedOperations(const DerivationOperations& operations) {
  using enum Operation::Kind;
  const std::uint64_t count = operations.count;
  switch (operations.kind) {
  case Load:
  case Store: return describeAccessedElements(operations);
  case MathCall:
    return makeMessage("derivation.calls", {{"count", count}, {"function", operations.function}});
  case Add: return makeMessage("derivation.additions", {{"count", count}});
  case Subtract: return makeMessage("derivation.subtractions", {{"count", count}});
  case Multiply: return makeMessage("derivation.multiplications", {{"count", count}});
  case Divide: return makeMessage("derivation.divisions", {{"count", count}});
  case Remainder: return makeMessage("derivation.remainders", {{"count", count}});
  case SquareRoot: return makeMessage("derivation.square-roots", {{"count", count}});
  default: return makeMessage("derivation.fmas", {{"count", count}});
  }
}

// Loops with equal iteration counts share one product.
std::string formatSumOfProducts(const Counts& counts, bool ofBytes) {
  using Product = std::pair<std::uint64_t, std::vector<std::uint64_t>>;
  std::vector<Product> products;
  std::size_t addendCount = 0;
  for (const LoopDerivation& loop : counts.derivation) {
    std::map<std::uint64_t, std::uint64_t, std::greater<>> amounts; // by iteration count
    for (const DerivationTerm& term : loop.terms)
      if (countsBytes(term) == ofBytes) amounts[term.iterationCount] += term.perIteration;
    for (const auto& [iterationCount, amount] : amounts) {
      auto product = std::ranges::find(products, iterationCount, &Product::first);
      if (product == products.end()) product = products.insert(product, {iterationCount, {}});
      product->second.push_back(amount);
      ++addendCount;
    }
  }
  if (addendCount > maxShownAddendCount) return {};
  std::vector<std::string> texts;
  texts.reserve(products.size());
  for (const auto& [iterationCount, amounts] : products) {
    const std::string sum = join(amounts, " + ");
    if (iterationCount == 1)
      texts.push_back(sum);
    else if (amounts.size() == 1)
      texts.push_back(std::format("{} × {}", sum, formatCount(iterationCount)));
    else
      texts.push_back(std::format("({}) × {}", sum, formatCount(iterationCount)));
  }
  return join(texts, " + ");
}

} // namespace

std::string formatLoopHeading(const LoopDerivation& loop) {
  if (loop.kind == LoopDerivation::Kind::OutsideLoops)
    return translateMessage("derivation.outside-loops");
  if (loop.range.line == 0 && loop.inductionVariableName.empty())
    return translateMessage("derivation.unnamed-loop-no-line", {{"count", loop.iterationCount}});
  if (loop.range.line == 0)
    return translateMessage("derivation.loop-no-line",
                            {{"name", loop.inductionVariableName}, {"count", loop.iterationCount}});
  return translateMessage(loop.inductionVariableName.empty() ? "derivation.unnamed-loop"
                                                             : "derivation.loop",
                          {{"name", loop.inductionVariableName},
                           {"line", loop.range.line},
                           {"count", loop.iterationCount}});
}

DerivationLine formatDerivationTerm(const DerivationTerm& term, const LoopDerivation& loop) {
  std::vector<Message> parts;
  parts.reserve(term.operations.size());
  for (const DerivationOperations& operations : term.operations)
    parts.push_back(describeCountedOperations(operations));
  Message text = makeMessage(!countsBytes(term)                         ? "derivation.operations"
                             : term.kind == DerivationTerm::Kind::Loads ? "derivation.read"
                                                                        : "derivation.written",
                             {{"parts", parts}});
  if (term.iterationCount != loop.iterationCount)
    text = makeMessage(
        term.iterationCount < loop.iterationCount ? "derivation.in-some-iterations"
                                                  : "derivation.repeated",
        {{"term", text}, {"count", term.iterationCount}, {"total", loop.iterationCount}});
  return {formatMessage(text),
          translateMessage(countsBytes(term) ? "unit.byte-amount" : "unit.flop-amount",
                           {{"amount", formatCount(term.perIteration)}}),
          term.sourceRanges};
}

std::vector<DerivationLine> formatCallTotals(const Counts& counts) {
  const std::string flops = formatSumOfProducts(counts, false);
  const std::string bytes = formatSumOfProducts(counts, true);
  return {{translateMessage(flops.empty() ? "derivation.total-flops" : "derivation.flop-sum",
                            {{"sum", flops}}),
           translateMessage("unit.flop-amount", {{"amount", formatCount(counts.flops)}})},
          {translateMessage(bytes.empty() ? "derivation.total-bytes" : "derivation.byte-sum",
                            {{"sum", bytes}}),
           formatCount(counts.ruleBytes) + " B"}};
}

} // namespace rafter::inline wording
