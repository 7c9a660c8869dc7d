#pragma once

#include "core/figure/hit_test.h"
#include "core/workspace/session.h"

#include <QMenu>

namespace rafter::ui {

// `note` is the index of the note to edit, or the note count for a new one at `position`.
using NoteEditCallback = std::function<void(std::size_t note, figure::DataPoint position)>;

// Adds the actions for `target`, at `position`, and for the chart.
void fillContextMenu(QMenu& menu, Session& session, const figure::Figure& visibleFigure,
                     const figure::HitTarget& target, figure::DataPoint position,
                     const NoteEditCallback& editNote);

} // namespace rafter::ui
