#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/frontend/nest/pointer_cycle.h"

#include <algorithm>
#include <tuple>

// Pointer assignment and move_alloc, which change the storage that a name refers to.
namespace rafter::frontend::fortran {
namespace {

bool hasSameTarget(const Entity& a, const Entity& b) {
  const auto getLocation = [](const Reference& x) {
    return std::tie(x.slot, x.array, x.object, x.origin, x.byteOffset);
  };
  const auto getLayout = [](const Dimension& x) {
    return std::tie(x.axis, x.stride, x.extent, x.lowerBound);
  };
  return a.hasUnknownTarget == b.hasUnknownTarget &&
         getLocation(a.reference) == getLocation(b.reference) &&
         std::ranges::equal(a.reference.dimensions, b.reference.dimensions, {}, getLayout,
                            getLayout);
}

} // namespace

Executor::Associations Executor::saveAssociations() const {
  Associations associations;
  for (const auto& entry : initialAssociations_) associations[entry.first] = *entry.first;
  return associations;
}

const Entity& Executor::getAssociation(const Associations& associations, Entity* pointer) const {
  const auto found = associations.find(pointer);
  return found != associations.end() ? found->second : initialAssociations_.at(pointer);
}

void Executor::restoreAssociations(const Associations& associations) {
  for (const auto& entry : initialAssociations_)
    *entry.first = getAssociation(associations, entry.first);
}

// For where two paths join, one of which has left `other`.
void Executor::mergeAssociations(const Associations& other) {
  for (const auto& entry : initialAssociations_)
    if (!hasSameTarget(*entry.first, getAssociation(other, entry.first)))
      entry.first->hasUnknownTarget = true;
}

void Executor::associatePointer(Entity& pointer, const Reference& target, bool isUnallocated) {
  for (Entity* alias = &pointer; alias != nullptr; alias = alias->actualArgument) {
    initialAssociations_.try_emplace(alias, *alias);
    alias->reference = target;
    alias->isUnallocated = isUnallocated;
    alias->hasUnknownTarget = false;
  }
}

void Executor::executePointerAssignment(const SyntaxNode& node) {
  Entity* pointer = findDesignatedEntity(node[0]);
  if (pointer != nullptr && node[2].is("Call") && node[2][0].text == "null") return;
  const std::optional<Reference> target = resolveReference(node[2]);
  if (pointer == nullptr || !target || !node[1].children.empty())
    reject(translateMessage("fortran.pointer-assignment", {{"statement", quoteSource(node)}}),
           translateMessage("fortran.pointer-assignment-hint"));
  associatePointer(*pointer, *target, false);
}

void Executor::executeMoveAlloc(const Arguments& arguments) {
  const SyntaxNode& fromNode = getArgument(arguments, 0, "from");
  Entity *from = findDesignatedEntity(fromNode),
         *to = findDesignatedEntity(getArgument(arguments, 1, "to"));
  const std::optional<Reference> target = resolveReference(fromNode);
  if (from == nullptr || to == nullptr || !target ||
      target->dimensions.size() != to->reference.dimensions.size())
    reject(translateMessage("fortran.move-alloc"), {});
  associatePointer(*to, *target, false);
  associatePointer(*from, *target, true);
}

// Emits `body` until the pointers to the arrays that it uses are back at their first targets.
void Executor::emitIterations(const Expr& iteration, const Work& body) {
  constexpr std::size_t maxPeriod = 4;
  const SourceRange range = builder_.currentRange;
  const Associations initial = saveAssociations();
  std::vector<Block> bodies;
  const auto emitBody = [&] {
    const ScopedValue state(state_, State{.values = state_.values});
    builder_.emitInto(bodies.emplace_back(), body);
    builder_.currentRange = range;
  };
  const auto findCarriedPointer = [&]() -> const Entity* {
    if (initialAssociations_.empty()) return nullptr;
    const std::set<int> accessed = listAccessedArrays(bodies[0]);
    for (const auto& entry : initialAssociations_)
      if (const Entity& before = getAssociation(initial, entry.first);
          !before.isUnallocated && !before.hasUnknownTarget &&
          (before.reference.array < 0 || accessed.contains(before.reference.array)) &&
          !hasSameTarget(before, *entry.first))
        return entry.first;
    return nullptr;
  };
  emitBody();
  while (const Entity* pointer = findCarriedPointer()) {
    if (bodies.size() == maxPeriod || pointer->hasUnknownTarget)
      reject(translateMessage("fortran.pointer-period", {{"name", pointer->name}}),
             translateMessage("fortran.pointer-period-hint"));
    emitBody();
  }
  mergeAssociations(initial);
  appendAlternatingBodies(builder_, iteration, std::move(bodies));
}

} // namespace rafter::frontend::fortran
