#include "ui/chart/view/context_menu.h"

#include "ui/chart/export.h"
#include "ui/chart/view/commands.h"
#include "ui/chart/view_actions.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

namespace rafter::ui {
namespace {

void addKernelItems(QMenu& menu, Session& session, const Kernel& kernel) {
  const int id = kernel.id;
  const std::string name = formatMenuText(kernel.name).toStdString();
  QMenu* arrows = menu.addMenu(translateLabel("context.arrow-from", {{"name", name}}));
  for (const Kernel& other : session.scene().kernels)
    if (other.id != id && other.visible)
      arrows->addAction(formatMenuText(other.name), &session,
                        [&session, id, to = other.id] { drawArrow(session, id, to); });
  arrows->setEnabled(!arrows->isEmpty());
  const auto isAttached = [id](const KernelArrow& arrow) {
    return arrow.from == id || arrow.to == id;
  };
  if (std::ranges::any_of(session.scene().view.arrows, isAttached))
    menu.addAction(translateLabel("context.remove-arrows"), &session, [&session, isAttached] {
      editView(session, translateLabel("undo.remove-arrows"),
               [&](ViewSettings& view) { std::erase_if(view.arrows, isAttached); });
    });
  menu.addAction(translateLabel("context.remove-kernel", {{"name", name}}), &session,
                 [&session, id] { removeKernel(session, id); });
}

void addLineItems(QMenu& menu, Session& session, const figure::RooflineLine& line) {
  if (line.lineStyle == figure::LineStyle::Roof) return;
  menu.addAction(
      translateLabel("context.hide-line", {{"name", formatMenuText(line.name).toStdString()}}),
      &session, [&session, id = line.key] {
        editView(session, translateLabel("undo.hide-line"),
                 [&](ViewSettings& view) { view.hiddenLines.insert(id); });
      });
}

void addArrowItems(QMenu& menu, Session& session, const figure::Connector& link) {
  menu.addAction(translateLabel("context.remove-arrow"), &session, [&session, key = link.key] {
    editView(session, translateLabel("undo.remove-arrow"), [&](ViewSettings& view) {
      std::erase_if(view.arrows,
                    [&](const KernelArrow& arrow) { return figure::makeArrowKey(arrow) == key; });
    });
  });
}

void addNoteItems(QMenu& menu, Session& session, std::size_t index,
                  const NoteEditCallback& editNote) {
  const ChartNote& note = session.scene().view.notes.at(index);
  menu.addAction(translateLabel("context.edit-note"), &session,
                 [editNote, index, position = figure::DataPoint{note.intensity, note.gflops}] {
                   editNote(index, position);
                 });
  menu.addAction(translateLabel("context.remove-note"), &session, [&session, note] {
    editView(session, translateLabel("undo.remove-note"),
             [&](ViewSettings& view) { std::erase(view.notes, note); });
  });
}

} // namespace

void fillContextMenu(QMenu& menu, Session& session, const figure::Figure& visibleFigure,
                     const figure::HitTarget& target, figure::DataPoint position,
                     const NoteEditCallback& editNote) {
  using Kind = figure::HitTarget::Kind;
  const Scene& scene = session.scene();
  if (target.kind == Kind::Marker)
    if (const Kernel* kernel = scene.findKernel(visibleFigure.markers.at(target.index).kernel))
      addKernelItems(menu, session, *kernel);
  if (target.kind == Kind::RooflineLine)
    addLineItems(menu, session, visibleFigure.lines.at(target.index));
  if (target.kind == Kind::Connector)
    addArrowItems(menu, session, visibleFigure.links.at(target.index));
  if (target.kind == Kind::Note) addNoteItems(menu, session, target.index, editNote);
  menu.addSeparator();

  menu.addAction(translateLabel("context.add-kernel"), &session,
                 [&session, position] { addKernelAt(session, position.x); });
  if (scene.selectedKernelId != 0)
    menu.addAction(translateLabel("context.clear-selection"), &session,
                   [&session] { session.selectKernel(0); });
  const std::size_t noteCount = scene.view.notes.size();
  menu.addAction(translateLabel("context.add-note"), &session,
                 [editNote, noteCount, position] { editNote(noteCount, position); });
  if (noteCount > 0) {
    QMenu* notesMenu = menu.addMenu(translateLabel("context.notes"));
    for (std::size_t index = 0; index < noteCount; ++index)
      addNoteItems(*notesMenu->addMenu(formatMenuText(scene.view.notes[index].text)), session,
                   index, editNote);
  }
  if (!scene.pointSets.empty()) {
    QMenu* sets = menu.addMenu(translateLabel("context.remove-points"));
    for (const PointSet& set : scene.pointSets)
      sets->addAction(formatMenuText(set.name), &session, [&session, set] {
        session.editScene(translateLabel("undo.remove-points"),
                          [&](Scene& edited) { std::erase(edited.pointSets, set); });
      });
  }
  menu.addAction(translateLabel("context.copy-figure"), &session,
                 [&session] { copyFigure(session); });
  menu.addSeparator();
  menu.setToolTipsVisible(true);
  menu.addActions(createViewActions(session, &menu));
}

} // namespace rafter::ui
