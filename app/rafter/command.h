#pragma once

#include "core/base/json.h"
#include "core/document/results.h"

#include <CLI/CLI.hpp>

#include <thread>

namespace rafter::cli {

// `run` may throw InputError, which ends the program with exit code 1.
struct Subcommand {
  CLI::App* app = nullptr;
  std::function<void()> run;
};

std::vector<Subcommand> addTextCommands(CLI::App& app); // gui_main.cpp adds those that draw

Subcommand addProbeCommand(CLI::App& app);
Subcommand addMachinesCommand(CLI::App& app);
Subcommand addAnalyzeCommand(CLI::App& app);
Subcommand addKernelsCommand(CLI::App& app);
Subcommand addLoopsCommand(CLI::App& app);
Subcommand addRunCommand(CLI::App& app);
Subcommand addSweepCommand(CLI::App& app);
Subcommand addPlotCommand(CLI::App& app);

const std::string& getLocaleOption(); // the value of --locale, or empty

struct SharedOptions {
  std::string machine;
  std::optional<int> threads;
  std::string function;
  std::optional<LineRange> lines;
  std::vector<std::string> includeDirectories;
  std::vector<std::string> defines;
  std::vector<std::string> types;
  bool fuse = false;
  KernelOptions kernel;
  std::optional<CountRule> countRule; // null: the document's rule, or else the default
  bool json = false;
};

void addSharedOptions(CLI::App& command, SharedOptions& options);

// Applies --function, --line, -I, -D and the counting options to a kernel that was read from a
// file.
void applyOptions(const SharedOptions& options, Kernel& kernel);

struct ParsedKernel {
  Kernel kernel;
  LoopNest nest;
  std::jthread
      parserShutdownThread; // waits for the parser process to exit, so that the command need not
};

// Prints warnings, and throws InputError on errors.
ParsedKernel parseKernelFile(const std::string& file, const SharedOptions& options,
                             const RunSettings& settings = {});
// Throws InputError if --threads exceeds the machine's core count.
Machine selectMachine(const SharedOptions& options);

// Prints the warnings, and throws InputError if there are any errors.
void reportDiagnostics(const std::vector<Diagnostic>& messages);

// Runs `work`, and sets `file` on any InputError from it that names no file.
void attachFileToErrors(const std::string& file, const std::function<void()>& work);

// Shows progress on standard error when that is a terminal, and stops on Ctrl+C.
TaskContext makeTerminalTaskContext(std::string activity);

} // namespace rafter::cli
