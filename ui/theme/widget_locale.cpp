#include "ui/theme/widget_locale.h"

#include <QVariant>
#include <QWidget>

namespace rafter::ui {
namespace {

constexpr const char* documentLocaleProperty = "usesDocumentLocale";

} // namespace

void useDocumentLocale(QWidget& widget) {
  widget.setProperty(documentLocaleProperty, true);
}

std::string findWidgetLocale(const QWidget& widget, const Session& session) {
  for (const QWidget* ancestor = &widget; ancestor != nullptr; ancestor = ancestor->parentWidget())
    if (ancestor->property(documentLocaleProperty).toBool()) return session.document().locale;
  return getDefaultLocaleId();
}

} // namespace rafter::ui
