#pragma once

#include "ui/kernel/section.h"

#include <QFrame>
#include <QLabel>

namespace rafter::ui {

// The selected kernel's bottleneck, in its color; or why there is no result.
class VerdictCard : public KernelPanelSection {
public:
  explicit VerdictCard(Session& session, QWidget* parent = nullptr);

protected:
  void refresh() override;

private:
  QFrame* card_;
  QLabel* headline_;
  QLabel* formula_;
  QLabel* detail_;
};

} // namespace rafter::ui
