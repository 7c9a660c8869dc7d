#pragma once

#include "ui/kernel/section.h"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>

namespace rafter::ui {

// A logarithmic slider and a field for each size of the selected kernel.
class SizeSliders : public KernelPanelSection {
public:
  explicit SizeSliders(Session& session, QWidget* parent = nullptr);

protected:
  void refresh() override;

private:
  struct SizeRow {
    std::string name;
    std::int64_t maximum = 0;
    QLabel* label = nullptr;
    QSlider* slider = nullptr;
    QLineEdit* field = nullptr;
  };

  void addRow();
  void showValue(SizeRow& row, const Size& size, std::optional<std::int64_t> value,
                 bool forceUpdate);
  void applyFieldText(std::size_t row);
  void setSize(const std::string& name, std::optional<std::int64_t> value, const QString& mergeKey);

  QGridLayout* grid_;
  QLabel* errorLabel_;
  std::vector<SizeRow> rows_;
  int kernelId_ = 0;
};

} // namespace rafter::ui
