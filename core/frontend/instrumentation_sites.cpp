#include "core/frontend/instrumentation_sites.h"

#include "core/kernel/traversal.h"

#include <algorithm>
#include <map>
#include <tuple>

// A region is a maximal expression whose parts are all evaluated equally often: it ends at the arms
// of ?: and at the right operand of && and ||. One counter anywhere in a region counts its flops.
namespace rafter::frontend {
namespace {

using SpanKey = std::tuple<std::string, int, int>;

SpanKey toKey(const TextSpan& span) {
  return {span.header, span.begin, span.end};
}

// False for text such as `a) * b`, which begins in a macro argument and ends outside it.
bool isBalancedText(std::string_view text) {
  int depth = 0;
  for (const Token& token : tokenize(text)) {
    depth += isInWordList(token.text, "( [ {") ? 1 : isInWordList(token.text, ") ] }") ? -1 : 0;
    if (depth < 0) return false;
  }
  return depth == 0;
}

bool startsRegion(const AstNode& parent, std::size_t childIndex) {
  if (clang_isExpression(parent.kind) == 0 || parent.is(CXCursor_StmtExpr)) return true;
  return childIndex > 0 &&
         (parent.is(CXCursor_ConditionalOperator) ||
          (parent.is(CXCursor_BinaryOperator) && isInWordList(parent.name, "&& ||")));
}

class InstrumentationSiteFinder {
public:
  InstrumentationSiteFinder(const TranslationUnit& unit, const FlopAttribution& attribution)
      : unit_(unit), attribution_(attribution) {
    // The first pass finds the macro arguments, which the second separates from every region.
    for (int pass = 0; pass < 2; ++pass) {
      sites.clear();
      siteByExpression_.clear();
      siteByLoop_.clear();
      for (const FunctionInfo* function : attribution.functions) visit(function->body, true);
    }
  }

  int findExpressionSite(int expressionIndex) const {
    const auto site = siteByExpression_.find(expressionIndex);
    return site == siteByExpression_.end() || conflictingSites_.contains(getKey(site->second))
               ? -1
               : site->second;
  }

  int findLoopSite(const SourceRange& range) const {
    const auto site = siteByLoop_.find({range.line, range.column});
    return site == siteByLoop_.end() ? -1 : site->second;
  }

  std::vector<InstrumentationSite> sites;

private:
  SpanKey getKey(int siteIndex) const { return toKey(sites[siteIndex].span); }

  // A token of a macro's body stands for the whole invocation, one of an argument for itself.
  std::optional<TextSpan> findSpan(const AstNode& node) const {
    const CXSourceRange extent = clang_getCursorExtent(node.cursor);
    CXFile file = nullptr;
    unsigned begin = 0, end = 0;
    clang_getFileLocation(clang_getRangeStart(extent), &file, nullptr, nullptr, &begin);
    clang_getFileLocation(clang_getRangeEnd(extent), nullptr, nullptr, nullptr, &end);
    if (file == nullptr || end <= begin) return std::nullopt;
    CXTranslationUnit clang = clang_Cursor_getTranslationUnit(node.cursor);
    std::size_t fileSize = 0;
    const char* text = clang_getFileContents(clang, file, &fileSize);
    auto span = unit_.findTextSpan(clang_getRange(clang_getLocationForOffset(clang, file, 0),
                                                  clang_getLocationForOffset(clang, file, 1)));
    if (!span || end > fileSize || !isBalancedText({text + begin, text + end})) return std::nullopt;
    span->end = span->begin + static_cast<int>(end);
    span->begin += static_cast<int>(begin);
    return span;
  }

  // For each child, whether its text is its own. That fails where one macro expands to several.
  std::vector<bool> findIsolatedChildren(const AstNode& node, bool isIsolated) const {
    std::vector<bool> isolated(node.children.size());
    if (!isIsolated) return isolated;
    std::vector<std::optional<TextSpan>> spans;
    spans.reserve(node.children.size());
    for (const AstNode& child : node.children) spans.push_back(findSpan(child));
    const auto overlap = [&](std::size_t a, std::size_t b) {
      return a != b && spans[b] && spans[a]->begin < spans[b]->end &&
             spans[b]->begin < spans[a]->end;
    };
    for (std::size_t i = 0; i < spans.size(); ++i) {
      isolated[i] = spans[i].has_value();
      for (std::size_t other = 0; other < spans.size() && isolated[i]; ++other)
        isolated[i] = !overlap(i, other);
    }
    return isolated;
  }

  bool isMacroArgument(const AstNode& node) const {
    if (macroArguments_.empty()) return false;
    const auto span = findSpan(node);
    return span && macroArguments_.contains(toKey(*span));
  }

  // Appends the expressions with flops in the region at `node`. Unless `isArgument`, it leaves
  // out macro arguments, which have their own counters.
  void collectRegion(const AstNode& node, bool isArgument,
                     std::vector<const FlopAttribution::ExpressionFlops*>& expressions) const {
    if (!isArgument && isMacroArgument(node)) return;
    const auto own = attribution_.expressions.find(&node);
    if (own != attribution_.expressions.end() && own->second.flops > 0 && !own->second.varies)
      expressions.push_back(&own->second);
    for (std::size_t i = 0; i < node.children.size(); ++i)
      if (!startsRegion(node, i)) collectRegion(node[i], isArgument, expressions);
  }

  // A part of the isolated `node` that a comma expression can replace. `#pragma omp atomic`
  // accepts one on the right of an assignment only.
  const AstNode* findWrappableExpression(const AstNode& node) const {
    const bool isWrappable =
        !node.is(CXCursor_InitListExpr) && !node.is(CXCursor_UnexposedExpr) &&
        (!node.is(CXCursor_CallExpr) || node.declaration.kind != CXCursor_Constructor);
    if (isWrappable && !node.is(CXCursor_CompoundAssignOperator)) return &node;
    const std::vector<bool> isolated = findIsolatedChildren(node, true);
    if (isWrappable)
      return isolated[1] && !isMacroArgument(node[1]) && !node[1].is(CXCursor_InitListExpr)
                 ? &node[1]
                 : &node;
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      std::vector<const FlopAttribution::ExpressionFlops*> expressions;
      collectRegion(node[i], false, expressions);
      if (!isolated[i] || expressions.empty()) continue;
      if (const AstNode* part = findWrappableExpression(node[i])) return part;
    }
    return nullptr;
  }

  // Template instances and the expansions of a macro argument share their text, and so a site.
  int addSite(InstrumentationSite site) {
    const auto same = std::ranges::find_if(sites, [&](const InstrumentationSite& other) {
      return toKey(other.span) == toKey(site.span) && other.isLoopBody == site.isLoopBody;
    });
    const auto siteIndex = static_cast<int>(same - sites.begin());
    if (same == sites.end())
      sites.push_back(std::move(site));
    else if (same->flops != site.flops)
      conflictingSites_.insert(toKey(site.span));
    return siteIndex;
  }

  void addRegionSite(const AstNode& root, const TextSpan& span, bool isArgument) {
    std::vector<const FlopAttribution::ExpressionFlops*> expressions;
    collectRegion(root, isArgument, expressions);
    if (expressions.empty()) return;
    InstrumentationSite site{.span = span};
    for (const auto* expression : expressions) site.flops += expression->flops;
    const int siteIndex = addSite(std::move(site));
    for (const auto* expression : expressions) siteByExpression_[expression->index] = siteIndex;
  }

  // In MAX(a * b, c) no region has text of its own, but a * b can be counted wherever it expands.
  void addMacroArgumentSites(const AstNode& node, const std::optional<TextSpan>& invocation) {
    const auto span = findSpan(node);
    const bool isArgument =
        span && (invocation ? toKey(*span) != toKey(*invocation) &&
                                  span->begin >= invocation->begin && span->end <= invocation->end
                            : macroArguments_.contains(toKey(*span)));
    if (isArgument) {
      macroArguments_.insert(toKey(*span));
      return addRegionSite(node, *span, true);
    }
    for (std::size_t i = 0; i < node.children.size(); ++i)
      if (!startsRegion(node, i)) addMacroArgumentSites(node[i], invocation);
  }

  void visit(const AstNode& node, bool isIsolated, std::optional<TextSpan> invocation = {}) {
    if (isIsolated) invocation = findSpan(node);
    const std::vector<bool> isolated = findIsolatedChildren(node, isIsolated);
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const AstNode& child = node[i];
      if (startsRegion(node, i) && clang_isExpression(child.kind) != 0) {
        const AstNode* wrappable = isolated[i] ? findWrappableExpression(child) : nullptr;
        if (wrappable != nullptr) addRegionSite(child, findSpan(*wrappable).value(), false);
        addMacroArgumentSites(child, isolated[i] ? std::nullopt : invocation);
      }
      const bool isBody =
          node.isLoop() && i == (node.is(CXCursor_DoStmt) ? 0 : node.children.size() - 1);
      if (isBody && isolated[i] && node.range.line > 0)
        siteByLoop_[{node.range.line, node.range.column}] =
            addSite({.span = findSpan(child).value(), .isLoopBody = true});
      visit(child, isolated[i], invocation);
    }
  }

  const TranslationUnit& unit_;
  const FlopAttribution& attribution_;
  std::map<int, int> siteByExpression_;
  std::map<std::pair<int, int>, int> siteByLoop_; // by line and column
  std::set<SpanKey> macroArguments_, conflictingSites_;
};

bool hasDataDependentControlFlow(const LoopNest& nest) {
  bool depends = std::ranges::contains(nest.sizes, Size::Origin::Assumed, &Size::origin);
  forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
    if (const auto* branch = std::get_if<Branch>(&node))
      depends |= containsKind(branch->condition, Expr::Kind::Data);
  });
  return depends;
}

} // namespace

void assignInstrumentationSites(const TranslationUnit& unit, const FlopAttribution& attribution,
                                LoopNest& nest) {
  const FlopAttribution none;
  InstrumentationSiteFinder finder(unit, hasDataDependentControlFlow(nest) ? attribution : none);
  transformNodes(nest.body, [&](Node& node) {
    if (auto* operation = std::get_if<Operation>(&node))
      operation->instrumentationSite = finder.findExpressionSite(operation->instrumentationSite);
    if (auto* loop = std::get_if<Loop>(&node); loop != nullptr && loop->algorithm.empty())
      loop->instrumentationSite = finder.findLoopSite(loop->range);
  });
  nest.instrumentationSites = std::move(finder.sites);
}

} // namespace rafter::frontend
