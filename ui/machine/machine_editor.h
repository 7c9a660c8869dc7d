#pragma once

#include "core/machine/custom_machine.h"
#include "core/workspace/session.h"

#include <QDialog>

class QFormLayout;
class QLabel;
class QLineEdit;
class QTabWidget;

namespace rafter::ui {

// Edits the session's machine as two numbers, from its parts, or rate by rate. It is not modal, and
// the chart follows each change.
class MachineEditor : public QDialog {
  Q_OBJECT

public:
  explicit MachineEditor(Session& session, QWidget* parent = nullptr);

protected:
  void showEvent(QShowEvent* event) override;

private:
  using MachineTransform = std::function<Machine(Machine)>;
  using ValueGetter = std::function<std::optional<double>(const Machine&)>;
  using ValueSetter = std::function<Machine(Machine, double)>;

  QWidget* makeRoofsPage();
  QWidget* makePartsPage();
  QWidget* makeDetailPage();
  QLineEdit* addNumberField(QFormLayout& form, const QString& label, ValueGetter read,
                            ValueSetter write);
  void applyChange(const MachineTransform& change, const QString& mergeKey = {});
  void syncWithSession();
  void moveToWindowEdge(int newWidth);

  Session& session_;
  QLabel* errorLabel_;
  ProcessorSpec parts_;
  ProcessorSpec partsAtFirstKey_; // restored when the typed text is rejected
  std::vector<std::function<void(const Machine&)>> updateCallbacks_;
  QObject* activeField_ = nullptr;
};

} // namespace rafter::ui
