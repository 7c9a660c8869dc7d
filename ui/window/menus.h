#pragma once

#include <QList>
#include <QWidget>

namespace rafter::ui {

class MainWindow;

// The View menu can hide `sidePanels`.
void addMenus(MainWindow& window, const QList<QWidget*>& sidePanels);

} // namespace rafter::ui
