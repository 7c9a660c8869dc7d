#pragma once

#include "core/base/locale.h"
#include "core/workspace/session.h"

class QWidget;

// The window has one language, and the document another.
namespace rafter::ui {

// Puts `widget` and its descendants in the document's language.
void useDocumentLocale(QWidget& widget);

// The document's locale for those widgets, and the default locale for any other.
std::string findWidgetLocale(const QWidget& widget, const Session& session);

} // namespace rafter::ui
