#include "ui/chart/view/note_editor.h"

#include "ui/chart/view/commands.h"
#include "ui/theme/translate.h"

#include <QKeyEvent>
#include <QLineEdit>

namespace rafter::ui {
namespace {

class NoteField : public QLineEdit {
public:
  NoteField(QWidget& chart, std::function<void(const std::string&)> onCommit)
      : QLineEdit(&chart), onCommit_(std::move(onCommit)) {
    setAccessibleName(translateLabel("canvas.note"));
    setPlaceholderText(translateLabel("canvas.note-placeholder"));
    connect(this, &QLineEdit::editingFinished, this, &NoteField::finish);
  }

protected:
  bool event(QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride) return QLineEdit::event(event);
    event->accept(); // Escape and the space bar belong to the field, even in a presentation
    return true;
  }

  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() == Qt::Key_Escape) {
      onCommit_ = [](const std::string&) {};
      finish();
    } else {
      QLineEdit::keyPressEvent(event);
    }
    event->accept();
  }

  void focusOutEvent(QFocusEvent* event) override {
    QLineEdit::focusOutEvent(event);
    if (event->reason() != Qt::PopupFocusReason) finish();
  }

private:
  void finish() {
    if (!onCommit_) return;
    std::exchange(onCommit_, nullptr)(text().trimmed().toStdString());
    if (hasFocus()) parentWidget()->setFocus();
    hide();
    deleteLater();
  }

  std::function<void(const std::string&)> onCommit_;
};

void setNote(ViewSettings& view, std::size_t index, const ChartNote& note) {
  if (index >= view.notes.size()) {
    if (!note.text.empty()) view.notes.push_back(note);
  } else if (note.text.empty()) {
    view.notes.erase(view.notes.begin() + static_cast<std::ptrdiff_t>(index));
  } else {
    view.notes[index].text = note.text;
  }
}

} // namespace

void openNoteEditor(Session& session, QWidget& chart, std::size_t index, figure::DataPoint position,
                    QPoint editorPosition) {
  auto* field = new NoteField(chart, [&session, index, position](const std::string& text) {
    editView(session, translateLabel("undo.write-note"),
             [&](ViewSettings& view) { setNote(view, index, {text, position.x, position.y}); });
  });
  const std::vector<ChartNote>& notes = session.scene().view.notes;
  if (index < notes.size()) field->setText(QString::fromStdString(notes[index].text));
  field->resize(std::min(280, chart.width()), field->sizeHint().height());
  field->move(
      std::clamp(editorPosition.x() - field->width() / 2, 0, chart.width() - field->width()),
      std::max(
          0, std::min(editorPosition.y() - field->height() / 2, chart.height() - field->height())));
  field->selectAll();
  field->show();
  field->setFocus();
}

} // namespace rafter::ui
