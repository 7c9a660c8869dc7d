#pragma once

#include "core/workspace/session.h"

class QWidget;

namespace rafter::ui {

enum class ExportContent : std::uint8_t {
  Chart,
  DetailView,
  Figures,
  Slides,
  Questions,
  Answers,
  WebPage
};

// Previews and writes everything that can be exported. `content` is selected at first.
void showExportDialog(Session& session, QWidget* parent,
                      ExportContent content = ExportContent::Chart);

} // namespace rafter::ui
