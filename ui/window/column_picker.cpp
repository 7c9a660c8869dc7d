#include "ui/window/column_picker.h"

#include "core/base/number_format.h"
#include "core/workspace/background_worker.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QTableWidget>

#include <algorithm>
#include <utility>

namespace rafter::ui {
namespace {

QStringList listRoleUnits(ColumnRole role) {
  switch (role) {
  case ColumnRole::Intensity: return {"flop/byte", "byte/flop"};
  case ColumnRole::Rate: return {"flop/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"};
  case ColumnRole::Flops: return {"flop", "MFLOP", "GFLOP", "TFLOP"};
  case ColumnRole::Bytes: return {"byte", "kB", "MB", "GB", "KiB", "MiB", "GiB"};
  case ColumnRole::Seconds: return {"s", "ms", "µs", "ns"};
  case ColumnRole::Bandwidth: return {"byte/s", "MB/s", "GB/s", "TB/s", "GiB/s"};
  case ColumnRole::Name:
  case ColumnRole::Level: break;
  }
  return {};
}

QTableWidget* makeReadOnlyTable(const QString& name) {
  auto* table = new QTableWidget;
  table->setAccessibleName(name);
  table->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table->setTabKeyNavigation(false);
  table->verticalHeader()->hide();
  return table;
}

void fillTable(QTableWidget& table, const TableSample& rows) {
  table.clear();
  table.setColumnCount(static_cast<int>(rows.front().size()));
  table.setRowCount(static_cast<int>(rows.size()) - 1);
  for (int rowIndex = -1; const std::vector<std::string>& cells : rows) {
    for (int column = 0; column < std::min(table.columnCount(), static_cast<int>(cells.size()));
         ++column) {
      auto* item = new QTableWidgetItem(
          QString::fromStdString(cells[static_cast<std::size_t>(column)]).left(60));
      if (rowIndex < 0)
        table.setHorizontalHeaderItem(column, item);
      else
        table.setItem(rowIndex, column, item);
    }
    ++rowIndex;
  }
  table.resizeColumnsToContents();
}

TableSample makePointSample(const std::optional<ImportResult>& imported) {
  constexpr std::size_t maxPointRows = 20;
  TableSample rows{{translateMessage("label.name"), translateMessage("label.level"),
                    translateMessage("unit.flop-per-byte"), "GFLOP/s"}};
  if (!imported || imported->pointSets.empty()) return rows;
  for (const ImportedPoint& point : *imported->pointSets.front().points) {
    if (rows.size() > maxPointRows) break;
    rows.push_back({point.name, getLevelName(point.level), formatNumber(point.intensity),
                    formatNumber(point.gflops)});
  }
  return rows;
}

class ColumnPicker : public QDialog {
public:
  ColumnPicker(Importer importer, const ColumnChoiceError& error, QWidget* parent)
      : QDialog(parent), importer_(std::move(importer)), headings_(error.sample().at(0)) {
    setWindowTitle(translateLabel("columns.title"));
    QTableWidget* sampleTable = makeReadOnlyTable(translateLabel("columns.sample"));
    fillTable(*sampleTable, error.sample());
    auto* buttons = new QDialogButtonBox;
    buttons->addButton(translateLabel("label.cancel"), QDialogButtonBox::RejectRole);
    addButton_ = buttons->addButton(translateLabel("columns.add"), QDialogButtonBox::AcceptRole);
    addButton_->setProperty("role", "primary");
    addButton_->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&importWorker_, &BackgroundWorker::failed, this,
            [this](const Diagnostic& diagnostic) { showResult(std::nullopt, {diagnostic}); });

    auto* middle = new QHBoxLayout;
    middle->addLayout(makeRoleGrid());
    middle->addWidget(pointTable_, 1);
    auto* rows = new QVBoxLayout(this);
    rows->addWidget(makeLabel(QString::fromStdString(error.diagnostic().file), TextRole::Muted));
    rows->addWidget(sampleTable, 1);
    rows->addLayout(middle);
    rows->addWidget(message_);
    rows->addWidget(buttons);
    showResult(std::nullopt, {error.diagnostic()});
    resize(860, 560);
  }

  std::optional<ImportResult> takeResult() { return std::move(imported_); }

private:
  struct RoleControls {
    ColumnRole role = ColumnRole::Name;
    QComboBox* columnBox = nullptr;
    QComboBox* unitBox = nullptr;
  };

  QComboBox* makeChoiceBox(const QString& name, const QString& defaultItem,
                           const QStringList& items) {
    auto* box = new QComboBox(this);
    box->setAccessibleName(name);
    box->addItem(defaultItem);
    box->addItems(items);
    connect(box, &QComboBox::currentIndexChanged, this, &ColumnPicker::startImport);
    return box;
  }

  QLayout* makeRoleGrid() {
    QStringList headingItems;
    for (const std::string& heading : headings_)
      headingItems << QString::fromStdString(heading).simplified().left(32);
    auto* grid = new QGridLayout;
    for (int row = 0; const ColumnRole role : enumValues<ColumnRole>) {
      const QString name = translateBuiltIn(getEnumName(role).displayName);
      const RoleControls controls{
          role, makeChoiceBox(name, translateLabel("columns.automatic"), headingItems),
          makeChoiceBox(translateLabel("columns.unit", {{"role", name.toStdString()}}),
                        translateLabel("columns.heading-unit"), listRoleUnits(role))};
      grid->addWidget(makeLabel(name), row, 0);
      grid->addWidget(controls.columnBox, row, 1);
      grid->addWidget(controls.unitBox, row++, 2);
      controls.unitBox->setEnabled(false);
      if (controls.unitBox->count() == 1) controls.unitBox->hide();
      roleControls_.push_back(controls);
    }
    return grid;
  }

  void startImport() {
    ColumnChoices choices;
    for (const auto& [role, columnBox, unitBox] : roleControls_) {
      unitBox->setEnabled(columnBox->currentIndex() > 0);
      if (columnBox->currentIndex() == 0) continue;
      const auto index = static_cast<std::size_t>(columnBox->currentIndex()) - 1;
      choices.push_back({role, headings_[index],
                         unitBox->currentIndex() > 0 ? unitBox->currentText().toStdString() : "",
                         index});
    }
    addButton_->setEnabled(false);
    importWorker_.start([this, importer = importer_, choices](const TaskContext&) {
      return [this, imported = importer(choices)] { showResult(imported, imported.warnings); };
    });
  }

  // The hints of the diagnostics name command-line options, so only their messages are shown.
  void showResult(std::optional<ImportResult> imported,
                  const std::vector<Diagnostic>& diagnostics) {
    constexpr qsizetype maxMessages = 3;
    imported_ = std::move(imported);
    fillTable(*pointTable_, makePointSample(imported_));
    QStringList messages;
    for (const Diagnostic& diagnostic : diagnostics)
      if (messages.size() < maxMessages) messages << QString::fromStdString(diagnostic.message);
    message_->setText(messages.join('\n'));
    addButton_->setEnabled(imported_.has_value());
  }

  Importer importer_;
  std::vector<std::string> headings_;
  std::vector<RoleControls> roleControls_;
  std::optional<ImportResult> imported_;
  QTableWidget* pointTable_ = makeReadOnlyTable(translateLabel("columns.points"));
  QLabel* message_ = makeLabel({}, TextRole::Warning);
  QPushButton* addButton_ = nullptr;
  BackgroundWorker importWorker_;
};

} // namespace

std::optional<ImportResult> showColumnPicker(const Importer& importer,
                                             const ColumnChoiceError& error, QWidget* parent) {
  ColumnPicker picker(importer, error, parent);
  return picker.exec() == QDialog::Accepted ? picker.takeResult() : std::nullopt;
}

} // namespace rafter::ui
