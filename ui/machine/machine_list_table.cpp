#include "ui/machine/machine_list_table.h"

#include "core/base/localized_number.h"
#include "core/machine/machine_json.h"
#include "core/machine/roofs.h"
#include "ui/theme/translate.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTableWidget>

#include <algorithm>
#include <format>

namespace rafter::ui {
namespace {

using ColumnKind = MachineListColumn::Kind;

class ChoiceDelegate : public QStyledItemDelegate {
public:
  ChoiceDelegate(std::span<const char* const> choices, QObject* parent)
      : QStyledItemDelegate(parent), choices_(choices) {}

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                        const QModelIndex& /*index*/) const override {
    auto* box = new QComboBox(parent);
    for (const char* choice : choices_) box->addItem(choice);
    return box;
  }

private:
  std::span<const char* const> choices_;
};

Json makeNextCacheEntry(const Machine& machine) {
  const auto* unusedLevel = std::ranges::find_if(allLevels, [&](MemoryLevel level) {
    return level == MemoryLevel::L3 ||
           std::ranges::count(machine.caches, level, &Cache::level) == 0;
  });
  return {{"level", getEnumName(*unusedLevel).id},
          {"bytes", 32768 << (4 * static_cast<int>(*unusedLevel))}};
}

Json makeNextLinkEntry(const Machine& machine) {
  std::string name = "PCIe";
  for (int number = 2; findLink(machine, name) != nullptr; ++number)
    name = translateMessage("editor.new-link-name", {{"number", number}});
  return {{"name", name}, {"gbs", 16}};
}

// A non-numeric cell is passed on as text, for the JSON reader to reject.
Json parseCellValue(const QTableWidgetItem& item, const MachineListColumn& column) {
  if (column.kind == ColumnKind::Flag) return item.checkState() == Qt::Checked;
  const std::string text = item.text().trimmed().toStdString();
  if (text.empty()) return nullptr;
  const auto number = column.kind == ColumnKind::Number ? parseLocalizedNumber(text) : std::nullopt;
  return number ? Json(*number * column.unit) : Json(text);
}

void showCell(QTableWidgetItem& item, const MachineListColumn& column, const Json& value) {
  if (column.kind == ColumnKind::Flag) {
    item.setFlags(item.flags() & ~Qt::ItemIsEditable);
    item.setCheckState(value == true ? Qt::Checked : Qt::Unchecked);
  } else if (value.is_number()) {
    item.setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    item.setText(
        QString::fromStdString(formatEditableNumber(value.get<double>() / column.unit, 10)));
  } else {
    item.setText(value.is_string() ? QString::fromStdString(value.get<std::string>()) : "");
  }
}

} // namespace

const std::vector<MachineListSpec>& getMachineListSpecs() {
  static const std::vector<MachineListSpec> lists{
      {"compute",
       makeMessage("editor.compute-table"),
       {{"name", makeMessage("label.name")},
        {"precision", makeMessage("label.precision"), ColumnKind::Text, enumIds<Precision>},
        {"unit", makeMessage("editor.unit-column"), ColumnKind::Text, enumIds<ComputeUnit>},
        {"mix", makeMessage("editor.mix-column"), ColumnKind::Text, enumIds<InstructionMix>},
        {"lanes", makeMessage("editor.lanes-column"), ColumnKind::Number},
        {"threads", makeMessage("label.cores"), ColumnKind::Number},
        {"gflops", makeMessage("editor.gflops-column"), ColumnKind::Number},
        {"reference", makeMessage("editor.reference-column"), ColumnKind::Flag}},
       [](const Machine&) {
         return Json{{"name", "ceiling"}, {"precision", "any"}, {"mix", "other"}, {"gflops", 1}};
       }},
      {"bandwidth",
       makeMessage("editor.bandwidth-table"),
       {{"pattern", makeMessage("editor.pattern-column")},
        {"level", makeMessage("label.level"), ColumnKind::Text, enumIds<MemoryLevel>},
        {"threads", makeMessage("label.cores"), ColumnKind::Number},
        {"gbs", makeMessage("editor.gbs-column"), ColumnKind::Number},
        {"reference", makeMessage("editor.reference-column"), ColumnKind::Flag}},
       [](const Machine&) { return Json{{"pattern", "ceiling"}, {"level", "DRAM"}, {"gbs", 1}}; }},
      {"links",
       makeMessage("editor.links-table"),
       {{"name", makeMessage("label.name")},
        {"gbs", makeMessage("editor.link-rate-column"), ColumnKind::Number}},
       makeNextLinkEntry},
      {"caches",
       makeMessage("label.caches"),
       {{"level", makeMessage("label.level"), ColumnKind::Text,
         std::span(enumIds<MemoryLevel>).first(3)},
        {"bytes", makeMessage("editor.size-column"), ColumnKind::Number, {}, 1024},
        {"ways", makeMessage("editor.ways-column"), ColumnKind::Number},
        {"line_bytes", makeMessage("editor.line-column"), ColumnKind::Number},
        {"shared_by_cores", makeMessage("editor.sharing-column"), ColumnKind::Number}},
       makeNextCacheEntry}};
  return lists;
}

MachineListTable::MachineListTable(const MachineListSpec& list,
                                   std::function<void(const Json&)> onChangeRequested)
    : list_(list), onChangeRequested_(std::move(onChangeRequested)),
      table_(new QTableWidget(0, static_cast<int>(list.columns.size()))) {
  table_->setAccessibleName(QString::fromStdString(formatMessage(list.title)));
  table_->setTabKeyNavigation(false);
  table_->verticalHeader()->hide();
  for (int i = 0; const MachineListColumn& column : list.columns) {
    table_->setHorizontalHeaderItem(
        i, new QTableWidgetItem(QString::fromStdString(formatMessage(column.title))));
    table_->horizontalHeader()->setSectionResizeMode(i, i == 0 ? QHeaderView::Stretch
                                                               : QHeaderView::ResizeToContents);
    if (!column.choices.empty())
      table_->setItemDelegateForColumn(i, new ChoiceDelegate(column.choices, table_));
    ++i;
  }
  connect(table_, &QTableWidget::itemChanged, this, &MachineListTable::handleItemEdit);

  auto* buttons = new QHBoxLayout;
  const auto addButton = [&](const QString& text, const std::function<void(Json&)>& change) {
    auto* button = new QPushButton(text);
    button->setAccessibleName(translateLabel(
        "editor.table-button", {{"action", text.toStdString()}, {"table", list.title}}));
    connect(button, &QPushButton::clicked, this, [this, change] {
      Json entries = entries_;
      change(entries);
      onChangeRequested_(entries);
    });
    buttons->addWidget(button);
  };
  addButton(translateLabel("editor.add-row"),
            [this](Json& entries) { entries.push_back(newEntry_); });
  addButton(translateLabel("editor.remove-row"), [this](Json& entries) {
    if (table_->currentRow() >= 0) entries.erase(table_->currentRow());
  });
  buttons->addStretch();
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 4, 0, 0);
  layout->addWidget(table_);
  layout->addLayout(buttons);
}

void MachineListTable::showMachine(const Machine& machine) {
  entries_ = machineToJson(machine).value(list_.key, Json::array());
  newEntry_ = list_.newEntry(machine);
  populateTable();
}

void MachineListTable::populateTable() {
  const QSignalBlocker blocker(table_);
  table_->setRowCount(static_cast<int>(entries_.size()));
  for (int row = 0; row < table_->rowCount(); ++row)
    for (int i = 0; i < table_->columnCount(); ++i) {
      if (!table_->item(row, i)) table_->setItem(row, i, new QTableWidgetItem);
      const MachineListColumn& column = list_.columns[i];
      showCell(*table_->item(row, i), column,
               entries_[row].value(column.key,
                                   column.choices.empty() ? Json() : Json(column.choices[0])));
    }
}

void MachineListTable::handleItemEdit(const QTableWidgetItem* item) {
  Json entries = entries_;
  Json& entry = entries[item->row()];
  const MachineListColumn& column = list_.columns[item->column()];
  entry[column.key] = parseCellValue(*item, column);
  if (column.kind == ColumnKind::Number) { // it is no longer what was measured
    entry.erase("spread");
    entry.erase("unstable");
  }
  onChangeRequested_(entries);
  populateTable();
}

} // namespace rafter::ui
