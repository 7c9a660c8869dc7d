#include "ui/chart/view_actions.h"

#include "ui/chart/animation_setting.h"
#include "ui/chart/view/commands.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenu>

namespace rafter::ui {
namespace {

class ViewMenuBuilder {
public:
  ViewMenuBuilder(Session& session, QObject* parent) : session_(session), parent_(parent) {}

  QList<QAction*> buildActions() {
    return {bindDisabledReason(
                makeToggleAction(translateLabel("view.cache-roofs"), &ViewSettings::cacheRoofs),
                explainDisabledCacheRoofs),
            bindDisabledReason(
                makeToggleAction(translateLabel("view.ceilings"), &ViewSettings::ceilings),
                explainDisabledCeilings),
            makeLinesMenu(),
            makeToggleAction(translateLabel("view.regions"), &ViewSettings::regions),
            makeSubmenu(translateLabel("view.markers"), makeMarkerActions()),
            makeSeparator(),
            makeSubmenu(translateLabel("view.axes"), makeAxesActions()),
            makeSubmenu(translateLabel("view.units"), makeUnitActions()),
            makeSubmenu(translateLabel("view.precision"), makePrecisionActions()),
            makeAction(
                translateLabel("view.titles"),
                [](Session& session) { showTitlesDialog(session, QApplication::activeWindow()); }),
            bindEnabled(
                makeAction(translateLabel("view.reset-labels"),
                           [](Session& session) {
                             editView(session, translateLabel("undo.reset-labels"),
                                      [](ViewSettings& view) { view.labelOffsets.clear(); });
                           }),
                [](const Scene& scene) { return !scene.view.labelOffsets.empty(); },
                translateLabel("view.no-moved-label")),
            bindEnabled(
                makeAction(translateLabel("view.restore-roofs"), restoreMachine),
                [](const Scene& scene) { return scene.baseline.has_value(); },
                translateLabel("view.no-moved-roof")),
            makeSeparator(),
            makeSubmenu(translateLabel("view.theme"),
                        makeChoiceActions(&ViewSettings::theme,
                                          {{translateLabel("view.light"), Theme::Light},
                                           {translateLabel("view.dark"), Theme::Dark},
                                           {translateLabel("view.print"), Theme::Print}})),
            makeSubmenu(translateLabel("view.font-size"), makeFontSizeActions()),
            makeAnimationAction()};
  }

private:
  template <typename Update> void bindToScene(QAction* action, Update update) {
    update(session_.scene());
    QObject::connect(&session_, &Session::documentChanged, action,
                     [&session = session_, update] { update(session.scene()); });
  }

  template <typename Run>
  QAction* makeAction(const QString& text, const Run& run, const QList<QKeySequence>& keys = {}) {
    auto* action = new QAction(text, parent_);
    action->setShortcuts(keys);
    QObject::connect(
        action, &QAction::triggered, &session_,
        [&session = session_, handler = std::function<void(Session&)>(run)] { handler(session); });
    return action;
  }

  // `getReason` returns the tool tip of the disabled action, or nothing to enable it.
  template <typename GetReason>
  QAction* bindDisabledReason(QAction* action, const GetReason& getReason) {
    const auto update = [&session = session_, action, getReason] {
      const QString reason = getReason(session);
      action->setEnabled(reason.isEmpty());
      action->setToolTip(reason);
    };
    update();
    QObject::connect(&session_, &Session::documentChanged, action, update);
    QObject::connect(&session_, &Session::resultsChanged, action, update);
    return action;
  }

  QAction* bindEnabled(QAction* action, bool (*predicate)(const Scene&), const QString& reason) {
    return bindDisabledReason(action, [predicate, reason](const Session& session) {
      return predicate(session.scene()) ? QString() : reason;
    });
  }

  template <typename Predicate> QAction* bindChecked(QAction* action, Predicate predicate) {
    action->setCheckable(true);
    bindToScene(action, [action, predicate](const Scene& scene) {
      action->setChecked(predicate(scene.view));
    });
    return action;
  }

  QAction* makeToggleAction(const QString& text, bool ViewSettings::* member) {
    const auto toggle = [name = removeMnemonic(text), member](Session& session) {
      editView(session, name, [member](ViewSettings& view) {
        view.*member = !(view.*member);
        if (member == &ViewSettings::countIterations) view.axes.reset(); // they are in other units
      });
    };
    return bindChecked(makeAction(text, toggle),
                       [member](const ViewSettings& view) { return view.*member; });
  }

  template <typename Value>
  QList<QAction*> makeChoiceActions(Value ViewSettings::* member,
                                    const std::vector<std::pair<QString, Value>>& options) {
    auto* group = new QActionGroup(parent_);
    for (const auto& option : options) {
      const Value value = option.second;
      const auto choose = [name = removeMnemonic(option.first), member, value](Session& session) {
        editView(session, name, [&](ViewSettings& view) { view.*member = value; });
      };
      group->addAction(
          bindChecked(makeAction(option.first, choose),
                      [member, value](const ViewSettings& view) { return view.*member == value; }));
    }
    return group->actions();
  }

  QAction* makeSeparator() {
    auto* action = new QAction(parent_);
    action->setSeparator(true);
    return action;
  }

  QAction* makeSubmenu(const QString& text, const QList<QAction*>& items) {
    auto* menu = new QMenu(text, qobject_cast<QWidget*>(parent_));
    if (menu->parent() == nullptr)
      QObject::connect(parent_, &QObject::destroyed, menu, &QObject::deleteLater);
    menu->setToolTipsVisible(true);
    menu->addActions(items);
    return menu->menuAction();
  }

  QAction* makeLinesMenu() {
    QAction* action = makeSubmenu(translateLabel("view.lines"), {});
    QMenu* menu = action->menu();
    QObject::connect(menu, &QMenu::aboutToShow, &session_, [&session = session_, menu] {
      menu->clear();
      for (const figure::RooflineLine& line :
           figure::listHideableLines(session.scene(), session.allResults())) {
        QAction* item =
            menu->addAction(formatMenuText(line.name), &session, [&session, id = line.key] {
              editView(session, translateLabel("undo.toggle-line"), [&](ViewSettings& view) {
                if (view.hiddenLines.erase(id) == 0) view.hiddenLines.insert(id);
              });
            });
        item->setCheckable(true);
        item->setChecked(!session.scene().view.hiddenLines.contains(line.key));
      }
      if (menu->isEmpty()) menu->addAction(translateLabel("view.no-lines"))->setEnabled(false);
    });
    return action;
  }

  QList<QAction*> makeMarkerActions() {
    return makeChoiceActions(&ViewSettings::markers,
                             {{translateLabel("view.operational"), MarkerMode::Operational},
                              {translateLabel("view.per-level"), MarkerMode::PerLevel},
                              {translateLabel("view.cache-aware"), MarkerMode::CacheAware},
                              {translateLabel("view.arithmetic-only"), MarkerMode::Arithmetic}})
           << makeSeparator()
           << makeToggleAction(translateLabel("view.also-arithmetic"),
                               &ViewSettings::arithmeticMarkers)
           << makeToggleAction(translateLabel("view.estimates"), &ViewSettings::showsEstimates)
           << makeSeparator()
           << makeChoiceActions(
                  &ViewSettings::seriesMode,
                  {{translateLabel("view.series-alone"), SeriesMode::Alone},
                   {translateLabel("view.series-with-kernels"), SeriesMode::WithMarkers},
                   {translateLabel("view.no-series"), SeriesMode::Hidden}});
  }

  QList<QAction*> makeAxesActions() {
    const auto toggleLock = [](Session& session) { lockAxes(session, !session.scene().view.axes); };
    return {
        makeAction(translateLabel("view.zoom-in"),
                   [](Session& session) { zoomChart(session, zoomStep); },
                   {QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")}),
        makeAction(translateLabel("view.zoom-out"),
                   [](Session& session) { zoomChart(session, 1 / zoomStep); },
                   {QKeySequence("Ctrl+-")}),
        makeAction(translateLabel("view.fit"), [](Session& session) { lockAxes(session, false); },
                   {QKeySequence("Ctrl+0")}),
        bindChecked(makeAction(translateLabel("view.lock"), toggleLock, {QKeySequence("Ctrl+L")}),
                    [](const ViewSettings& view) { return view.axes.has_value(); })};
  }

  QList<QAction*> makeUnitActions() {
    QList<QAction*> rates =
        makeChoiceActions(&ViewSettings::perCycle, {{translateLabel("view.gflops"), false},
                                                    {translateLabel("view.flop-per-cycle"), true}});
    bindEnabled(rates.back(), figure::areClocksKnown, translateLabel("view.no-clock"));
    return rates << makeSeparator()
                 << makeChoiceActions(&ViewSettings::bytesPerFlop,
                                      {{translateLabel("view.flop-per-byte"), false},
                                       {translateLabel("view.byte-per-flop"), true}})
                 << makeSeparator()
                 << makeChoiceActions(&ViewSettings::decadeTicks,
                                      {{translateLabel("view.binary-ticks"), false},
                                       {translateLabel("view.decade-ticks"), true}})
                 << makeSeparator()
                 << makeToggleAction(translateLabel("view.count-iterations"),
                                     &ViewSettings::countIterations);
  }

  QList<QAction*> makePrecisionActions() {
    std::vector<std::pair<QString, std::optional<Precision>>> precisions{
        {translateLabel("view.kernel-precision"), std::nullopt}};
    for (const Precision precision : numberFormats)
      precisions.emplace_back(getPrecisionName(precision), precision);
    return makeChoiceActions(&ViewSettings::precision, precisions)
           << makeSeparator()
           << makeChoiceActions(&ViewSettings::unit,
                                {{translateLabel("view.kernel-unit"), std::nullopt},
                                 {translateLabel("view.vector-units"), ComputeUnit::Vector},
                                 {translateLabel("view.matrix-units"), ComputeUnit::Matrix}})
           << makeSeparator()
           << makeToggleAction(translateLabel("view.all-peaks"), &ViewSettings::allPeaks);
  }

  QList<QAction*> makeFontSizeActions() {
    const auto makeScaleHandler = [](std::optional<int> stepCount) {
      return [stepCount](Session& session) { changeFontScale(session, stepCount); };
    };
    return {
        makeAction(translateLabel("view.larger"), makeScaleHandler(1), {QKeySequence("Ctrl+.")}),
        makeAction(translateLabel("view.smaller"), makeScaleHandler(-1), {QKeySequence("Ctrl+,")}),
        makeAction(translateLabel("view.normal"), makeScaleHandler({}))};
  }

  QAction* makeAnimationAction() {
    QAction* action = makeAction(translateLabel("view.animate"), [](Session& session) {
      setAnimationEnabled(!isAnimationEnabled());
      emit session.documentChanged(); // for the other menus that show this setting
    });
    return bindChecked(action, [](const ViewSettings&) { return isAnimationEnabled(); });
  }

  Session& session_;
  QObject* parent_;
};

} // namespace

QString explainDisabledCeilings(const Session& session) {
  return figure::canShowCeilings(session.scene(), session.allResults())
             ? ""
             : translateLabel("view.no-ceilings");
}

QString explainDisabledCacheRoofs(const Session& session) {
  return figure::canShowCacheRoofs(session.scene().machine) ? ""
                                                            : translateLabel("view.no-cache-roofs");
}

QList<QAction*> createViewActions(Session& session, QObject* parent) {
  return ViewMenuBuilder(session, parent).buildActions();
}

} // namespace rafter::ui
