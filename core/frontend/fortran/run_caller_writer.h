#pragma once

#include "core/frontend/fortran/executor.h"
#include "core/frontend/fortran/run_source.h"

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace rafter::frontend::fortran {

// Writes the block that calls the kernel's procedure in a timed run. It also names the run's
// values, arrays and module variables for RunInputWriter, which writes the statements inside the
// procedure.
class Executor::RunCallerWriter {
protected:
  using Visitor = std::function<void(const Entity&, const std::string& path)>;

  RunCallerWriter(Executor& executor, Frame& kernel);

  void writeCaller();
  std::vector<std::string> openBlock();
  std::size_t addValue(const Expr& value);
  std::size_t addArray(int array);
  std::string formatValue(const Expr& value);
  std::string formatExtent(const Reference& reference, std::size_t dimension);
  std::string formatAssignment(const Entity& entity, const std::string& path, bool isAtEntry);
  // The variables that outlive a call of a procedure that the kernel calls. `isInCaller` selects
  // those outside the kernel's procedure, under the names that they have in its caller.
  void forEachVariable(bool isInCaller, const Visitor& visit);

  Executor& executor_;
  LoopNest& nest_;
  Frame& kernel_;
  RunStatements result_;
  std::set<int> mappedArrays_;

private:
  std::string importName(const Scope& module, const std::string& name);
  void visitEntity(const Entity& entity, const std::string& path, const Visitor& visit);
  Expr findIntegerValue(int slotIndex, bool isAtEntry) const;
  std::string formatType(Type type);
  static std::string formatDeferredShape(std::size_t rank);
  std::string declareArgument(const Entity& entity, const std::string& name,
                              std::vector<std::string>& statements);

  std::vector<std::string> uses_, allocatedPrefixes_;
  int aliasCount_ = 0;
};

} // namespace rafter::frontend::fortran
