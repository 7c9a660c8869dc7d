#pragma once

#include "core/base/json.h"

#include <QFloat16> // QCOMPARE asks whether a Json converts to one
#include <QTemporaryDir>

#include <filesystem>
#include <vector>

namespace rafter::test {

struct ProcessResult {
  int exitCode = 0;
  std::string standardOutput;
  std::string standardError;

  Json parseJsonOutput() const { return Json::parse(standardOutput); }
};

ProcessResult
runProgram(const std::vector<std::string>& commandLine); // exitCode is -1 after a signal

// Runs the built `rafter` with no display. `environment` holds NAME=value entries.
ProcessResult runRafter(const std::vector<std::string>& arguments,
                        const std::vector<std::string>& environment = {});

// One of tests/fixtures/kernels.
std::string getKernelFixturePath(std::string_view name);

// A temporary directory that is removed with this object.
class TestDirectory {
public:
  std::string getFilePath(std::string_view name) const;
  std::string createFile(std::string_view name, std::string_view bytes) const; // returns the path

private:
  QTemporaryDir directory_;
};

} // namespace rafter::test
