// Reads one request a line as JSON: a KernelSource with the further keys "compiler_options"
// and "locale", the language of its diagnostics.
// Answers each with one line: its ParseResult.
#include "core/frontend/frontend.h"
#include "core/kernel/kernel_json.h"
#include "core/platform/resources.h"
#include "core/translation/languages.h"

#include <cstdlib>
#include <iostream>

int main() {
  constexpr std::uint64_t memoryLimit = 1'000'000'000;
  rafter::platform::setProcessMemoryLimit(memoryLimit);
  std::ios::sync_with_stdio(false);
  try {
    rafter::registerInstalledLanguages();
    for (std::string line; std::getline(std::cin, line);) {
      const rafter::Json request = rafter::parseJson(line, "request");
      rafter::setDefaultLocale(request.value("locale", ""));
      const rafter::ParseResult result =
          rafter::parse(request.get<rafter::KernelSource>(),
                        request.value("compiler_options", rafter::CompilerOptions{}));
      std::cout << rafter::serializeJson(result, -1) << '\n' << std::flush;
    }
  } catch (const std::exception& exception) {
    std::cerr << exception.what() << '\n';
    return 1;
  }
  std::_Exit(0); // destroying Clang's ASTs would only cost time
}
