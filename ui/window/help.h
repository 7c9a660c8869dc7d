#pragma once

#include <QWidget>

namespace rafter::ui {

void showManual(QWidget* window); // the pages of docs/, which are installed with the program
void showAbout(QWidget* window);

} // namespace rafter::ui
