#include "app/rafter/command_line.h"

#include "core/translation/languages.h"

#include <cstdio>

namespace rafter::cli {

namespace {

std::string localeOption;

void addLocaleOption(CLI::App& command) {
  command.add_option("--locale", localeOption, "The language of text and figures")
      ->check(CLI::IsMember(getLocaleIds()))
      ->type_name("");
}

} // namespace

CommandLine::CommandLine()
    : app("Rafter shows what bounds a loop: compute, bandwidth or a dependency.\n"
          "With no command it opens its window.",
          "rafter") {
  app.set_version_flag("--version", "Rafter " RAFTER_VERSION);
  app.require_subcommand(0, 1);
  app.add_option("FILE", files, "Documents, kernels, machines or points to open");
  commands = addTextCommands(app);
}

const std::string& getLocaleOption() {
  return localeOption;
}

std::optional<int> CommandLine::runCommand(int argc, char** argv) {
  registerInstalledLanguages();
  addLocaleOption(app);
  for (const Subcommand& command : commands) addLocaleOption(*command.app);
  try {
    app.parse(argc, argv);
    for (const Subcommand& command : commands) {
      if (!command.app->parsed()) continue;
      if (!files.empty()) throw CLI::ExtrasError(files);
      // JSON is the same in every language.
      if (const CLI::Option* json = command.app->get_option_no_throw("--json");
          json == nullptr || json->empty())
        setDefaultLocale(localeOption);
      command.run();
      if (std::fflush(stdout) != 0)
        throw InputError("the results could not be written to standard output");
      return Success;
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Success : UsageError;
  }
  return std::nullopt;
}

int runAndReportErrors(const std::function<int()>& program) {
  try {
    return program();
  } catch (const CancelledError&) {
    std::fputs("Cancelled.\n", stderr);
    return Interrupted;
  } catch (const InputError& inputError) {
    std::fprintf(stderr, "%s\n", formatDiagnostic(inputError.diagnostic()).c_str());
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", formatDiagnostic(makeInternalErrorDiagnostic(exception)).c_str());
  }
  return InvalidInput;
}

} // namespace rafter::cli
