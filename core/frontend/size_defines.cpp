#include "core/frontend/size_defines.h"

#include "core/base/integer_expression.h"
#include "core/base/message.h"
#include "core/frontend/text/rewrite.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <utility>

namespace rafter::frontend {
namespace {

// True if `name` determines a trip count or an extent. A macro that is only a coefficient does not.
bool isBoundOrExtent(const LoopNest& nest, const std::string& name) {
  const auto size = std::ranges::find(nest.sizes, name, &Size::name);
  if (size == nest.sizes.end()) return false;
  const Expr sizeSymbol{Expr::Kind::Size, size - nest.sizes.begin()};
  bool isUsed = false;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
    if (const auto* loop = std::get_if<Loop>(&node))
      isUsed |= containsSymbol(loop->tripCount, sizeSymbol);
  });
  for (const Array& array : nest.arrays)
    for (const std::optional<Expr>& extent : array.extents)
      isUsed |= extent && containsSymbol(*extent, sizeSymbol);
  return isUsed;
}

bool isEqualIgnoringCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  });
}

class DefineChecker {
public:
  DefineChecker(const KernelSource& source, const ParseResult& result)
      : source_(source), nest_(result.nest), tokens_(tokenize(source.text)) {
    for (const auto& header : result.headers) tokens_.append_range(tokenize(header.second));
  }

  // For a `value` that is not an integer constant expression.
  bool isSize(const std::string& name, const std::string& value,
              const std::function<ParseResult(const KernelSource&)>& parseVariant) const {
    // A size without a definition in the source, such as a parameter, takes no text.
    if (const Size* size = findSize(name); size != nullptr && !size->definition) return true;
    if (!hasName(tokens_, name) || isSourceExpression(value)) return false;
    // Substituted text may compile, as 64,128 does in i < N. An integer shows the name's role.
    KernelSource variant = source_;
    variant.defines[name] = "16";
    const std::optional<LoopNest> nest = parseVariant(variant).nest;
    return nest && isBoundOrExtent(*nest, name);
  }

  void checkCase(const std::string& name) const {
    if (!nest_ || findSize(name) != nullptr || isMacroName(tokens_, name)) return;
    for (const Size& size : nest_->sizes) {
      // `name` may be a variable whose value a call passes to the size.
      const bool mayBePassed = size.value && hasName(tokens_, name);
      if (isEqualIgnoringCase(size.name, name) && !source_.defines.contains(size.name) &&
          !mayBePassed && !isInWrappedMacros(name))
        throw InputError(
            translateMessage("define.wrong-case", {{"name", name}, {"size", size.name}}),
            translateMessage("define.wrong-case-hint",
                             {{"name", size.name}, {"value", source_.defines.at(name)}}));
    }
  }

private:
  const Size* findSize(const std::string& name) const {
    if (!nest_) return nullptr;
    const auto size = std::ranges::find(nest_->sizes, name, &Size::name);
    return size == nest_->sizes.end() ? nullptr : &*size;
  }

  // True if the source uses `name` without declaring it, so that it was defined as a macro.
  bool isInWrappedMacros(const std::string& name) const {
    return isMacroName(tokenize(nest_->wrappedSource), name);
  }

  // True for a type or for an expression over the source's own names, which Clang evaluates.
  bool isSourceExpression(const std::string& value) const {
    std::vector<Token> names = tokenize(value);
    if (std::ranges::contains(names, std::string_view(","), &Token::text)) return false;
    std::erase_if(names, [](const Token& token) { return !token.isName(); });
    return !names.empty() && std::ranges::all_of(names, [this](const Token& token) {
      return isInWordList(token.text, "float double int long short char unsigned size_t sizeof") ||
             hasName(tokens_, token.text) || source_.defines.contains(std::string(token.text));
    });
  }

  const KernelSource& source_;
  const std::optional<LoopNest>& nest_;
  std::vector<Token> tokens_; // of the source and its local headers
};

} // namespace

std::string normalizeDefineValue(const std::string& value) {
  const auto integer = parseIntegerExpression(value);
  if (!integer) return value;
  const auto hasSuffix = [&](const char* letters) {
    return value.find_first_of(letters) != std::string::npos;
  };
  return std::format("{}{}{}", *integer, hasSuffix("uU") ? "U" : "", hasSuffix("lLzZ") ? "L" : "");
}

void restoreFloatingPointDefines(
    const KernelSource& source, ParseResult& result,
    const std::function<ParseResult(const KernelSource&)>& parseVariant) {
  if (!result.nest) return;
  const std::vector<Size>& sizes = result.nest->sizes;
  KernelSource variant = source;
  for (auto& [name, value] : variant.defines) {
    const auto integer = parseIntegerExpression(value);
    const bool hasExponent = value.find_first_of("eE") != std::string::npos &&
                             value.find_first_of("xX") == std::string::npos;
    if (integer && hasExponent && !std::ranges::contains(sizes, name, &Size::name))
      value = std::format("{}.0", *integer);
  }
  if (variant.defines == source.defines) return;
  // A macro can also reach a size as the argument of a call.
  const auto isSameSize = [](const Size& a, const Size& b) {
    return a.name == b.name && a.value == b.value;
  };
  ParseResult restored = parseVariant(variant);
  if (restored.nest && std::ranges::equal(restored.nest->sizes, sizes, isSameSize))
    result = std::move(restored);
}

void checkSizeDefines(const KernelSource& source, const ParseResult& result,
                      const std::function<ParseResult(const KernelSource&)>& parseVariant) {
  if (source.defines.empty()) return;
  const DefineChecker checker(source, result);
  for (const auto& [name, value] : source.defines) {
    checker.checkCase(name);
    const auto integer = parseIntegerExpression(value);
    if (!integer && checker.isSize(name, value, parseVariant))
      throw InputError(
          translateMessage("define.not-integer",
                           {{"name", name}, {"value", value}, {"reason", integer.error()}}),
          translateMessage("define.not-integer-hint"));
  }
}

} // namespace rafter::frontend
