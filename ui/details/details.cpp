#include "ui/details/details.h"

#include "core/base/built_in_text.h"
#include "ui/caches/cache_walk_view.h"
#include "ui/caches/caches_view.h"
#include "ui/caches/sweep_view.h"
#include "ui/caches/warp_view.h"
#include "ui/machine/plateaus_view.h"
#include "ui/machine/topology_view.h"
#include "ui/pipeline/assembly_view.h"
#include "ui/pipeline/graph_view.h"
#include "ui/pipeline/loops_view.h"
#include "ui/pipeline/timeline_view.h"
#include "ui/series/series_view.h"

#include <algorithm>

namespace rafter::ui {
namespace {

template <typename Widget> DetailPage* createPage(Session& session) {
  return new Widget(session);
}

} // namespace

const std::vector<DetailViewDescriptor>& getDetailViews() {
  static const std::vector<DetailViewDescriptor> views{
      {DetailViewKind::Caches, markTranslatable("Caches"), makeCachesDrawing,
       createPage<CachesView>},
      {DetailViewKind::CacheWalk, markTranslatable("Caches"), makeCacheWalkDrawing,
       createPage<CacheWalkView>},
      {DetailViewKind::Warp, markTranslatable("Caches"), makeWarpDrawing, createPage<WarpView>},
      {DetailViewKind::Sweep, markTranslatable("Size sweep"), makeSweepDrawing,
       createPage<SweepView>},
      {DetailViewKind::Series, markTranslatable("Series"), makeSeriesDrawing,
       createPage<SeriesView>},
      {DetailViewKind::Loops, markTranslatable("Pipeline"), makeLoopsDrawing,
       createPage<LoopsView>},
      {DetailViewKind::Graph, markTranslatable("Pipeline"), makeGraphDrawing,
       createPage<GraphView>},
      {DetailViewKind::Timeline, markTranslatable("Pipeline"), makeTimelineDrawing,
       createPage<TimelineView>},
      {DetailViewKind::Assembly, markTranslatable("Assembly"), makeAssemblyDrawing,
       createPage<AssemblyView>},
      {DetailViewKind::Topology, markTranslatable("Machine"), makeTopologyDrawing,
       createPage<TopologyView>},
      {DetailViewKind::Plateaus, markTranslatable("Machine"), makePlateausDrawing,
       createPage<PlateausView>}};
  return views;
}

const DetailViewDescriptor* findDetailView(DetailViewKind detail) {
  const auto found = std::ranges::find(getDetailViews(), detail, &DetailViewDescriptor::detail);
  return found == getDetailViews().end() ? nullptr : &*found;
}

} // namespace rafter::ui
