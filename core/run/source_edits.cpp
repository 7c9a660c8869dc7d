#include "core/run/source_edits.h"

#include "core/base/message.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

namespace rafter::inline run {
namespace {

// The closing brace, or the `return` that stands just before it.
int findLastStatementEnd(const LoopNest& nest) {
  const std::string_view body = std::string_view(nest.wrappedSource).substr(0, nest.bodyEnd);
  const std::size_t returnOffset = body.rfind("return");
  if (returnOffset == std::string_view::npos || returnOffset == 0) return nest.bodyEnd;
  const std::string_view rest = body.substr(returnOffset);
  const char before = body[body.find_last_not_of(" \t\n", returnOffset - 1)];
  const bool isLast = (before == ';' || before == '}') && std::ranges::count(rest, ';') == 1 &&
                      rest.find('}') == std::string_view::npos;
  return isLast ? static_cast<int>(returnOffset) : nest.bodyEnd;
}

} // namespace

EditedSource applySourceEdits(const LoopNest& nest, std::vector<SourceEdit> edits) {
  EditedSource edited{nest.wrappedSource, nest.wrappedHeaders};
  for (const SourceEdit& erasure : nest.driver.edits) // a size may be defined in erased code
    std::erase_if(edits, [&](const SourceEdit& edit) {
      return edit.span.header.empty() && erasure.span.begin < edit.span.begin &&
             edit.span.end < erasure.span.end;
    });
  edits.append_range(nest.driver.edits);
  std::ranges::sort(edits, std::greater{}, [](const SourceEdit& edit) {
    return std::pair(edit.span.begin, edit.span.end);
  });
  for (const auto& [span, text] : edits) {
    std::string& file = span.header.empty() ? edited.text : edited.headers.at(span.header);
    file.replace(span.begin, span.end - span.begin, text);
  }
  return edited;
}

std::vector<SourceEdit> makeSizeEdits(const LoopNest& nest, const SizeValues& sizes) {
  std::vector<SourceEdit> edits;
  for (std::size_t i = 0; i < nest.sizes.size(); ++i) {
    const Size& size = nest.sizes[i];
    if (size.value == sizes[i]) continue;
    if (size.definition)
      edits.push_back({*size.definition, std::format(" {} ", sizes[i])});
    else if (size.origin == Size::Origin::Macro)
      throw InputError(
          translateMessage("run.fixed-size", {{"name", size.name}}),
          translateMessage("run.fixed-size-hint", {{"name", size.name}, {"value", sizes[i]}}));
  }
  return edits;
}

bool isOuterName(const LoopNest& nest, const std::string& name) {
  return std::ranges::find(nest.outerLocals, name) != nest.outerLocals.end() ||
         std::ranges::find(nest.parameters, name, &Parameter::name) != nest.parameters.end();
}

SourceEdit makeKeepAliveEdit(const LoopNest& nest) {
  std::set<std::string> uses;
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain& domain) {
    if (domain.loops.empty()) return;
    if (operation.kind == Operation::Kind::WriteVariable) {
      const Variable& variable = nest.variables[operation.variable];
      if (variable.declaredInLoop < 0 && isOuterName(nest, variable.name))
        uses.insert(std::format("{{ __typeof__({0}) rafter_kept = {0}; __asm__ volatile(\"\" : : "
                                "\"r\"(&rafter_kept) : \"memory\"); }} ",
                                variable.name));
    } else if (operation.kind == Operation::Kind::Store) {
      const Array& array = nest.arrays[operation.access->array];
      if (array.storageKind == Array::StorageKind::KernelAllocated && isOuterName(nest, array.name))
        uses.insert(
            std::format("__asm__ volatile(\"\" : : \"r\"(&{}[0]) : \"memory\"); ", array.name));
    }
  });
  const int offset = findLastStatementEnd(nest);
  SourceEdit edit{{.begin = offset, .end = offset}};
  for (const std::string& use : uses) edit.text += use;
  return edit;
}

} // namespace rafter::inline run
