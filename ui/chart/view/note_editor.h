#pragma once

#include "core/figure/axes.h"
#include "core/workspace/session.h"

#include <QWidget>

namespace rafter::ui {

// Opens a text field over the chart at `editorPosition`, for note `index` or else a new note at
// `position`. Enter commits the text and Escape cancels; a note with no text is removed.
void openNoteEditor(Session& session, QWidget& chart, std::size_t index, figure::DataPoint position,
                    QPoint editorPosition);

} // namespace rafter::ui
