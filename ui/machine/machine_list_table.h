#pragma once

#include "core/base/json.h"
#include "core/base/message.h"
#include "core/machine/machine.h"

#include <QWidget>

#include <span>

class QTableWidget;
class QTableWidgetItem;

namespace rafter::ui {

struct MachineListColumn {
  enum class Kind : std::uint8_t { Text, Number, Flag };
  const char* key; // in a machine file
  Message title;
  Kind kind = Kind::Text;
  std::span<const char* const> choices;
  double unit = 1;
};

struct MachineListSpec {
  const char* key;
  Message title;
  std::vector<MachineListColumn> columns;
  std::function<Json(const Machine&)> newEntry;
};

const std::vector<MachineListSpec>& getMachineListSpecs(); // compute, bandwidth and caches

// One list of a machine file as a table. It requests each change through a callback, and shows only
// what showMachine gives it.
class MachineListTable : public QWidget {
public:
  MachineListTable(const MachineListSpec& list,
                   std::function<void(const Json& entries)> onChangeRequested);
  void showMachine(const Machine& machine);

private:
  void populateTable();
  void handleItemEdit(const QTableWidgetItem* item);

  const MachineListSpec& list_;
  std::function<void(const Json&)> onChangeRequested_;
  QTableWidget* table_;
  Json entries_ = Json::array();
  Json newEntry_;
};

} // namespace rafter::ui
