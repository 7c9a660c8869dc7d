#include "tests/ui/support/main_window_driver.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QRegularExpression>
#include <QTabBar>
#include <QToolButton>

namespace rafter::test {

constexpr QChar wordJoiner(0x2060);

std::string getLabelText(const QWidget& parent) {
  QStringList texts;
  for (const QLabel* label : parent.findChildren<QLabel*>())
    if (label->isVisible()) texts << label->text();
  return texts.join('|').remove(wordJoiner).simplified().toStdString();
}

void clickButton(const QWidget& parent, const QString& text) {
  for (QAbstractButton* button : findEnabledWidgets<QAbstractButton>(parent))
    if (button->text().remove('&').contains(text))
      return QTest::mouseClick(button, Qt::LeftButton, {}, {6, button->height() / 2});
  throw std::runtime_error("no enabled button contains the text " + text.toStdString());
}

MainWindowDriver::MainWindowDriver(Document document, QSize size) : window_(std::move(document)) {
  window_.resize(size);
  window_.show();
  if (!QTest::qWaitForWindowActive(&window_)) throw std::runtime_error("the window is not active");
  waitUntilIdle();
}

void MainWindowDriver::waitUntilIdle() {
  if (!QTest::qWaitFor([this] { return !window_.files().isReading() && session().isIdle(); },
                       60'000))
    throw std::runtime_error("the window is not idle after 60 s");
  QCoreApplication::processEvents();
}

void MainWindowDriver::clickButton(const QString& text) {
  test::clickButton(window_, text);
  waitUntilIdle();
}

void MainWindowDriver::clickWidget(const QString& name) {
  QWidget* button = getWidget<QAbstractButton>(name);
  QTest::mouseClick(button, Qt::LeftButton, {}, {6, button->height() / 2});
  waitUntilIdle();
}

void MainWindowDriver::triggerAction(const QString& prefix, const QObject* parent) {
  for (QAction* action : (parent != nullptr ? parent : &window_)->findChildren<QAction*>())
    if (action->text().remove('&').startsWith(prefix)) {
      action->trigger();
      return waitUntilIdle();
    }
  throw std::runtime_error("no action starts with " + prefix.toStdString());
}

void MainWindowDriver::selectMenuItem(const QString& buttonName, const QString& prefix) {
  triggerAction(prefix, getWidget<QToolButton>(buttonName)->menu());
}

void MainWindowDriver::selectTab(const QString& tabBarName, int index) {
  QWidget* tabs = getWidget(tabBarName);
  auto* tabBar = qobject_cast<QTabBar*>(tabs);
  if (tabBar == nullptr) tabBar = tabs->findChild<QTabBar*>({}, Qt::FindDirectChildrenOnly);
  tabBar->setCurrentIndex(index);
  waitUntilIdle();
}

void MainWindowDriver::selectMachine(const QString& namePart) {
  auto* picker = getWidget<QComboBox>("Machine");
  picker->setCurrentIndex(picker->findText(namePart, Qt::MatchContains));
  emit picker->activated(picker->currentIndex());
  waitUntilIdle();
}

void MainWindowDriver::typeText(const QString& name, const QString& text) {
  QWidget* field = findVisibleWidget<QLineEdit>(name); // a slider can have the same name
  if (field == nullptr) field = getWidget(name);
  field->setFocus();
  QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
  if (text.isEmpty() || text.front() == '\n') QTest::keyClick(field, Qt::Key_Delete);
  for (const QChar key : text)
    key == '\n' ? QTest::keyClick(field, Qt::Key_Return) : QTest::keyClicks(field, key);
  waitUntilIdle();
}

std::string MainWindowDriver::getAccessibleText() {
  waitUntilIdle();
  QString result;
  if (const QListWidgetItem* item = getWidget<QListWidget>("Kernels")->item(0))
    result = item->data(Qt::AccessibleDescriptionRole).toString() + "|";
  for (const QWidget* widget : findEnabledWidgets<QWidget>(window_)) {
    const auto* label = qobject_cast<const QLabel*>(widget);
    const QString text = label != nullptr ? label->text() : widget->accessibleDescription();
    if (!text.isEmpty()) result += text + "|";
  }
  return result.remove(wordJoiner).toStdString();
}

double MainWindowDriver::readNumber(QString pattern) {
  const std::string text = getAccessibleText();
  const QRegularExpression expression(pattern.replace("#", "([0-9.]+)"));
  const QString number = expression.match(QString::fromStdString(text)).captured(1);
  if (number.isEmpty()) throw std::runtime_error(pattern.toStdString() + " is not in " + text);
  return number.toDouble();
}

} // namespace rafter::test
