#pragma once

#include "ui/lesson/export/export_dialog.h"
#include "ui/lesson/handouts.h"

#include <QString>

#include <optional>

namespace rafter::ui {

struct ContentDescriptor {
  QString label;
  const char* fileName = "";
  QString requirement; // the tool tip while it is disabled
  std::optional<HandoutKind> handout;
};

// The label is empty past the last enumerator.
ContentDescriptor describeContent(ExportContent content);

bool isContentAvailable(ExportContent content, const Document& document);

} // namespace rafter::ui
