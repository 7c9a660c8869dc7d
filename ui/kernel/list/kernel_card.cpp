#include "ui/kernel/list/kernel_card.h"

#include "ui/chart/marker.h"
#include "ui/theme/translate.h"

#include <QLineEdit>
#include <QPainter>

namespace rafter::ui {

QRect KernelCardDelegate::getRemoveButtonRect(const QRect& row) {
  return {row.right() - 23, row.top() + 3, 20, 20};
}

QSize KernelCardDelegate::sizeHint(const QStyleOptionViewItem& /*option*/,
                                   const QModelIndex& /*index*/) const {
  return {120, height};
}

void KernelCardDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                               const QModelIndex& index) const {
  const Style style = makeStyle(session_.scene().view.theme);
  const int id = index.data(Id).toInt();
  const bool selected = id == session_.scene().selectedKernelId;
  const bool faded = index.data(Faded).toBool();
  const bool hovered = option.state.testFlag(QStyle::State_MouseOver);
  const QColor color = id > 0 ? style.seriesColor(id) : style.mutedColor;
  const QRectF card = QRectF(option.rect).adjusted(1, 1, -1, -4);

  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  const bool focused = option.state.testFlag(QStyle::State_HasFocus);
  painter->setPen(
      QPen(selected || hovered || focused ? color : style.borderColor, focused ? 1.8 : 1));
  painter->setBrush(selected ? blendColors(color, style.baseColor, 0.08) : style.baseColor);
  painter->drawRoundedRect(card, 7, 7);
  painter->setOpacity(faded ? 0.45 : 1);
  if (id > 0) paintKernelMarker(*painter, {card.left() + 17, card.center().y()}, 6, id, style);

  const auto drawLine = [&](const QString& text, const QFont& font, const QColor& textColor,
                            double top, double margin) {
    const QRectF line(card.left() + 32, card.top() + top, card.width() - 32 - margin, 18);
    painter->setFont(font);
    painter->setPen(textColor);
    painter->drawText(line, Qt::AlignVCenter | Qt::TextSingleLine,
                      QFontMetricsF(font).elidedText(text, Qt::ElideRight, line.width()));
  };
  drawLine(index.data().toString(), style.font(12, true), style.textColor, 5, hovered ? 22 : 4);
  painter->setOpacity(1);
  drawLine(index.data(Summary).toString(), style.font(11), style.mutedColor, 22, 3);
  if (hovered) {
    painter->setFont(style.font(15));
    painter->drawText(getRemoveButtonRect(option.rect), Qt::AlignCenter, "×");
  }
  painter->restore();
}

void KernelCardDelegate::updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                                              const QModelIndex& /*index*/) const {
  editor->setAccessibleName(translateLabel("label.name"));
  editor->setGeometry(option.rect.adjusted(28, 10, -6, -13));
}

// A result that arrives changes the row, and must not wipe what is being typed.
void KernelCardDelegate::setEditorData(QWidget* editor, const QModelIndex& index) const {
  if (!static_cast<QLineEdit*>(editor)->isModified())
    QStyledItemDelegate::setEditorData(editor, index);
}

void KernelCardDelegate::setModelData(QWidget* editor, QAbstractItemModel* /*model*/,
                                      const QModelIndex& index) const {
  const std::string name = static_cast<QLineEdit*>(editor)->text().trimmed().toStdString();
  const int id = index.data(Id).toInt();
  if (name.empty()) return;
  session_.editScene(translateLabel("kernels.rename"), [&](Scene& scene) {
    if (id < 0) scene.pointSets.at(static_cast<std::size_t>(-1 - id)).name = name;
    if (Kernel* kernel = scene.findKernel(id)) kernel->name = name;
  });
}

} // namespace rafter::ui
