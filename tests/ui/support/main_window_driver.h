#pragma once

#include "ui/window/main_window.h"
#include "ui/window/preferences.h"

#include <QApplication>
#include <QTest>
#include <QTimer>

#include <functional>
#include <stdexcept>
#include <string>

namespace rafter::test {

// Returns the descendants of `parent` that are visible and enabled.
template <typename Widget> QList<Widget*> findEnabledWidgets(const QWidget& parent) {
  QList<Widget*> widgets = parent.findChildren<Widget*>();
  widgets.removeIf(
      [](const Widget* widget) { return !widget->isVisible() || !widget->isEnabled(); });
  return widgets;
}

// Returns the text of every visible label under `parent`, separated by "|".
std::string getLabelText(const QWidget& parent);

// Clicks the first enabled button under `parent` whose text contains `text`.
void clickButton(const QWidget& parent, const QString& text);

// Runs `handler` on the next modal dialog of this type, from inside that dialog's event loop.
template <typename Dialog> void onNextDialog(std::function<void(Dialog&)> handler) {
  auto* pollTimer = new QTimer(qApp);
  QObject::connect(pollTimer, &QTimer::timeout, [pollTimer, handler = std::move(handler)] {
    auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr) return;
    pollTimer->stop();
    handler(*dialog);
    pollTimer->deleteLater();
  });
  pollTimer->start(5);
}

// Shows the main window and drives it with simulated input. A `name` is an accessible name. An
// input function returns once the window is idle, and throws if its widget does not exist.
class MainWindowDriver {
public:
  explicit MainWindowDriver(Document document = ui::preferences::makeInitialDocument(),
                            QSize size = {1366, 768});

  ui::MainWindow& window() { return window_; }
  Session& session() { return window_.session(); }
  const Machine& machine() { return session().scene().machine; }

  // The selected kernel, its source text and its analysis.
  const Kernel& kernel() { return *session().selectedKernel(); }
  std::string code() { return std::get<KernelSource>(kernel().definition).text; }
  const Analysis& analysis() { return *session().selectedResult()->analysis; }

  // Waits until no file is being read and no analysis is pending. Throws on timeout.
  void waitUntilIdle();

  // Returns the visible widget called `name`, or null.
  template <typename Widget = QWidget> Widget* findVisibleWidget(const QString& name) const {
    for (Widget* widget : window_.findChildren<Widget*>())
      if (widget->isVisible() && widget->accessibleName() == name) return widget;
    return nullptr;
  }

  // Returns the visible widget called `name`. Throws if there is none.
  template <typename Widget = QWidget> Widget* getWidget(const QString& name) const {
    if (auto* widget = findVisibleWidget<Widget>(name)) return widget;
    throw std::runtime_error("no visible widget is called " + name.toStdString());
  }

  void clickButton(const QString& text);
  void clickWidget(const QString& name);
  // Triggers the first action under `parent` whose text starts with `prefix`.
  void triggerAction(const QString& prefix, const QObject* parent = nullptr);
  void selectMenuItem(const QString& buttonName, const QString& prefix);
  void selectTab(const QString& tabBarName, int index);
  void selectMachine(const QString& namePart);
  // Replaces the text of an editor or a line edit. "\n" in `text` presses Return.
  void typeText(const QString& name, const QString& text);

  std::string getLabelText() const { return test::getLabelText(window_); }
  // Returns the first kernel's summary, and the label text or accessible description of every
  // enabled widget, each followed by "|".
  std::string getAccessibleText();
  // Returns the number that "#" in the regular expression `pattern` matches in that text.
  double readNumber(QString pattern);

private:
  ui::MainWindow window_;
};

} // namespace rafter::test
