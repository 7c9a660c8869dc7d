#include "ui/pipeline/profile_editor.h"

#include "core/base/built_in_text.h"
#include "ui/theme/integer_spin_box.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QGridLayout>
#include <QSpinBox>

namespace rafter::ui {

ProfileEditor::ProfileEditor(Session& session, QWidget* parent)
    : QDialog(parent), session_(session) {
  setWindowTitle(translateLabel("pipeline.latencies-title"));
  auto* grid = new QGridLayout(this);
  grid->setVerticalSpacing(3);
  const int perColumn = static_cast<int>(getProfileFields().size() + 1) / 2;
  for (const ProfileField& field : getProfileFields()) {
    const LatencyRow row{field.name, new IntegerSpinBox, makeLabel({}, TextRole::Muted)};
    row.value->setRange(field.minValue, field.maxValue);
    row.value->setAccessibleName(translateBuiltIn(field.label));
    connect(row.value, &QSpinBox::valueChanged, this,
            [this, name = row.name](int value) { setLatency(name, value); });
    connect(row.value, &QSpinBox::editingFinished, &session, &Session::endMerge);
    QLabel* label = makeLabel(translateBuiltIn(field.label));
    label->setWordWrap(false);
    label->setBuddy(row.value);
    row.origin->setMinimumWidth(80);
    const int index = static_cast<int>(rows_.size());
    int column = 3 * (index / perColumn);
    for (QWidget* part : std::initializer_list<QWidget*>{label, row.value, row.origin})
      grid->addWidget(part, index % perColumn, column++);
    rows_.push_back(row);
  }
  grid->addWidget(makeLabel(translateLabel("pipeline.latencies-help"), TextRole::Muted), perColumn,
                  0, 1, 6);
  connect(&session, &Session::documentChanged, this, &ProfileEditor::syncWithSession);
  syncWithSession();
}

void ProfileEditor::setLatency(const std::string& name, int value) {
  session_.editScene(
      translateLabel("undo.change-latency"),
      [&](Scene& scene) {
        if (!scene.machine.fpga) return;
        scene.machine.fpga->values[name] = {value, markTranslatable("edited")};
        scene.machine.isEdited = true;
      },
      QString::fromStdString("latency " + name));
}

void ProfileEditor::syncWithSession() {
  const std::optional<FpgaProfile>& profile = session_.scene().machine.fpga;
  if (!profile) return hide();
  for (const LatencyRow& row : rows_) {
    const QSignalBlocker blocker(row.value);
    if (const int value = (*profile)[row.name]; value != row.value->value())
      row.value->setValue(value);
    const auto found = profile->values.find(row.name);
    row.origin->setText(translateBuiltIn(
        found != profile->values.end() ? found->second.origin : markTranslatable("assumed")));
  }
}

} // namespace rafter::ui
