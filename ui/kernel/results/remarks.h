#pragma once

#include "ui/kernel/section.h"
#include "ui/theme/translate.h"

#include <QLabel>
#include <QTimer>

namespace rafter::ui {

// A heading over a few lines of plain text.
class RemarkList : public KernelPanelSection {
protected:
  struct Remark {
    std::string text;
    bool isMuted = false;
  };

  RemarkList(Session& session, QWidget* parent, const QString& heading);
  void setRemarks(const std::vector<Remark>& remarks);

private:
  std::vector<QLabel*> labels_;
};

class AdviceList : public RemarkList {
public:
  explicit AdviceList(Session& session, QWidget* parent = nullptr);

protected:
  void refresh() override;

private:
  int kernelId_ = 0;
  QTimer expiryTimer_;
};

// Also the warnings that belong to no line of the code.
class AssumptionList : public RemarkList {
public:
  explicit AssumptionList(Session& session, QWidget* parent = nullptr)
      : RemarkList(session, parent, translateLabel("results.assumptions")) {}

protected:
  void refresh() override;
};

} // namespace rafter::ui
