#pragma once

#include "core/wording/verdict.h"
#include "ui/kernel/section.h"

#include <QLabel>

namespace rafter::ui {

class DerivationRowWidget;

// The derivation from flops and bytes to the intensities. Hovering over a row highlights the source
// that it counted.
class DerivationTable : public KernelPanelSection {
public:
  explicit DerivationTable(Session& session, QWidget* parent = nullptr);

protected:
  void refresh() override;

private:
  QLabel* heading_;
  DropdownLink* rule_;
  QVBoxLayout* lines_;
  std::vector<DerivationRowWidget*> rows_;
};

} // namespace rafter::ui
