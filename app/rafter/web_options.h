#pragma once

#include "app/rafter/command.h"
#include "ui/lesson/web/web_steps.h"

namespace rafter::cli {

// Adds --slider and --no-answers.
void addWebPageOptions(CLI::App& command, ui::WebPageOptions& options);

// Throws CLI::ValidationError if `command` was given an option that does not apply to `output`.
void checkWebPageOptions(const CLI::App& command, const std::string& output);

} // namespace rafter::cli
