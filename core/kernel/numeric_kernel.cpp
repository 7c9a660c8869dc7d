#include "core/kernel/numeric_kernel.h"

#include "core/base/message.h"
#include "core/kernel/formula.h"

#include <algorithm>
#include <format>

namespace rafter::inline kernel {

std::vector<std::string> listSizeNames(const NumericKernel& kernel) {
  std::vector<std::string> names;
  const auto addNames = [&](const std::string& formula) {
    if (formula.empty()) return;
    for (std::string& name : parseFormula(formula).sizeNames)
      if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  };
  addNames(kernel.formulas.flops);
  std::ranges::for_each(kernel.formulas.bytes.values, addNames);
  addNames(kernel.formulas.linkBytes);
  return names;
}

NumericKernel evaluateFormulas(NumericKernel kernel, const NamedSizes& sizes) {
  const auto evaluate = [&](const std::string& formula, std::optional<double>& target) {
    if (formula.empty()) return;
    const ParsedFormula parsed = parseFormula(formula, sizes);
    if (!parsed.error.empty())
      throw InputError(
          translateMessage("expression.invalid-formula",
                           {{"formula", std::format("{:.60}", formula)}, {"reason", parsed.error}}),
          translateMessage("expression.invalid-formula-hint"));
    target = parsed.value;
  };
  evaluate(kernel.formulas.flops, kernel.flops);
  for (const MemoryLevel level : allLevels)
    evaluate(kernel.formulas.bytes[level], kernel.bytes[level]);
  evaluate(kernel.formulas.linkBytes, kernel.linkBytes);
  kernel.formulas = {};
  return kernel;
}

} // namespace rafter::inline kernel
