#pragma once

#include "core/document/scene.h"
#include "core/workspace/parser.h"

#include <deque>

namespace rafter::inline workspace {

// Remembers recent parses, so that a slider, an undo or a lesson step needs no new one. A parse
// is forgotten once one of its headers or its compiler has changed on the disk.
class NestCache {
public:
  explicit NestCache(Parser& parser) : parser_(parser) {}

  // Parses `kernel`, which must be defined by a source, for the compiler and flags that run it.
  // Sizes that must be compile-time constants are passed to the parser as defines.
  std::shared_ptr<const ParseResult> getOrParse(const Kernel& kernel,
                                                const TaskContext& context = {});

private:
  using Request = std::pair<KernelSource, CompilerOptions>;

  std::shared_ptr<const ParseResult> getOrParse(const Request& request, const TaskContext& context);

  Parser& parser_;
  std::string localeId_; // of the warnings in `recent_`
  std::deque<std::pair<Request, std::shared_ptr<const ParseResult>>> recent_;
};

} // namespace rafter::inline workspace
