#include "ui/theme/translate.h"

#include <QRegularExpression>

namespace rafter::ui {

QString translateLabel(std::string_view id, std::initializer_list<MessageArgument> arguments) {
  return QString::fromStdString(formatMessage(Message{std::string(id), arguments}));
}

QString translateBuiltIn(std::string_view text) {
  return QString::fromStdString(translateText(text));
}

QString removeMnemonic(QString text) {
  static const QRegularExpression mnemonic(R"(\(&\w\)|&)");
  return text.remove(mnemonic);
}

} // namespace rafter::ui
