#include "app/rafter/web_options.h"
#include "core/base/output_file.h"

#include <format>

namespace rafter::cli {

void addWebPageOptions(CLI::App& command, ui::WebPageOptions& options) {
  constexpr const char* heading = "The web page";
  const auto addSliders = [&options](const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      const std::size_t separator = argument.find('=');
      if (separator == 0 || separator == std::string::npos)
        throw CLI::ValidationError(
            "--slider",
            std::format("expected NAME=VALUES, such as n=64:1024:x2, got {}", argument));
      options.sliders.push_back({argument.substr(0, separator), argument.substr(separator + 1)});
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--slider", addSliders, "A slider for a size or for threads, such as n=64:1024:x2")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUES")
      ->group(heading);
  command
      .add_flag_callback(
          "--no-answers", [&options] { options.includesAnswers = false; },
          "Leave the questions' answers out of the file")
      ->group(heading);
}

void checkWebPageOptions(const CLI::App& command, const std::string& output) {
  if (!hasExtension(output, ".html")) {
    for (const char* name : {"--slider", "--no-answers"})
      if (command.count(name) > 0)
        throw CLI::ValidationError(name, "it requires a web page, such as -o talk.html");
    return;
  }
  for (const char* name :
       {"--figures", "--questions", "--answers", "--json", "--size", "--transparent"})
    if (command.count(name) > 0)
      throw CLI::ValidationError(name, std::format("it does not apply to the web page {}", output));
}

} // namespace rafter::cli
