#pragma once

#include <QWidget>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace rafter::ui {

// Shows the main window as a user first sees it: with these files, or the five-point stencil.
// A `localeId` overrides the language of a document among them.
std::unique_ptr<QWidget> launchWindow(const std::vector<std::filesystem::path>& files,
                                      const std::string& localeId = {});

} // namespace rafter::ui
