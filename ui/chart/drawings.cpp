#include "core/base/locale.h"
#include "core/figure/layout/plot_layout.h"
#include "core/figure/layout/roofline_layout.h"
#include "ui/chart/export.h"
#include "ui/chart/hotspot_sink.h"
#include "ui/chart/paint/display_list_painter.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/chart/plot.h"

namespace rafter::ui {

Drawing makeDrawing(figure::LayoutFunction layOut) {
  return [layOut = std::move(layOut),
          localeId = getLocaleId()](QPainter& painter, const QRectF& area, const Style& style) {
    const ScopedLocale scope(localeId);
    const figure::DisplayList displayList =
        layOut(makeLayoutContext(area, style.scale, style.fontFamily));
    DisplayListPainter().paint(painter, displayList, style);
    if (auto* sink = dynamic_cast<HotspotSink*>(painter.device()))
      sink->addHotspots(displayList.hotspots);
  };
}

Drawing makePlotDrawing(figure::Plot plot) {
  return makeDrawing([plot = std::move(plot)](const figure::LayoutContext& context) {
    return figure::buildDisplayList(plot, context);
  });
}

Drawing makeRooflineDrawing(const Scene& scene, const Results& results) {
  return makeDrawing(
      [visibleFigure = figure::buildFigure(scene, results)](const figure::LayoutContext& context) {
        figure::LabelPlacementCache placementCache;
        figure::DisplayList displayList =
            figure::buildDisplayList(visibleFigure, context, placementCache);
        // The selection is a state of the window, and means nothing to the reader of a figure.
        for (figure::MarkerGlyph& glyph : displayList.glyphs) glyph.halo = false;
        return displayList;
      });
}

} // namespace rafter::ui
