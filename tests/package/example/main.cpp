#include "core/base/files.h"
#include "core/machine/presets.h"
#include "core/wording/verdict.h"
#include "core/workspace/parser.h"
#include <iostream>

int main() {
  rafter::useInstallation(RAFTER_PREFIX);
  const auto daxpy = rafter::Parser().parse({.text = "for (i = 0; i < n; i++) y[i] += a * x[i];"});
  const auto machine = rafter::preset("opteron-x2-textbook").value();
  std::cout << verdictOf(analyze(daxpy.nest.value(), {}, {}, machine, {})).formula << '\n';
}
