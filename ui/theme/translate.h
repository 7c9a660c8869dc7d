#pragma once

#include "core/base/message.h"

#include <QString>

// The catalog's text for widgets. Call these where the text is shown: the language can change.
namespace rafter::ui {

// translateMessage as a QString. `id` must be a literal, as for makeMessage.
QString translateLabel(std::string_view id, std::initializer_list<MessageArgument> arguments = {});

// translateText as a QString.
QString translateBuiltIn(std::string_view text);

// Returns the text of a menu item without its mnemonic, which is "&File" or "文件(&F)".
QString removeMnemonic(QString text);

} // namespace rafter::ui
