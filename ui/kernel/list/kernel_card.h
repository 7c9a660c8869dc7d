#pragma once

#include "core/workspace/session.h"

#include <QStyledItemDelegate>

namespace rafter::ui {

// Paints a row of the kernel list: marker, name, bottleneck, and a remove button.
class KernelCardDelegate : public QStyledItemDelegate {
public:
  // A kernel's id is above 0. The set of points at index i has the id -1 - i.
  enum Role : std::uint16_t { Id = Qt::UserRole, Summary, Faded };
  static constexpr int height = 50;

  KernelCardDelegate(Session& session, QObject* parent)
      : QStyledItemDelegate(parent), session_(session) {}
  static QRect getRemoveButtonRect(const QRect& row);

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override;
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const override;
  void setEditorData(QWidget* editor, const QModelIndex& index) const override;
  void setModelData(QWidget* editor, QAbstractItemModel* model,
                    const QModelIndex& index) const override;

private:
  Session& session_;
};

} // namespace rafter::ui
