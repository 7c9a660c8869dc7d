#include "ui/lesson/web/shape_recorder.h"

#include "ui/chart/hotspot_sink.h"

#include <QPaintEngine>
#include <QPainterPath>
#include <QtMath>

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <tuple>

namespace rafter::ui {
namespace {

void appendCoordinate(std::string& text, char separator, double value) {
  std::array<char, 32> buffer{};
  text += separator;
  text.append(
      buffer.data(),
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), roundCoordinate(value)).ptr);
}

void appendPathPoint(std::string& path, char command, QPointF point) {
  appendCoordinate(path, command, point.x());
  appendCoordinate(path, ' ', point.y());
}

std::string formatCssColor(QRgb color) {
  if (qAlpha(color) == 0) return "none";
  const QString name = QColor(color).name();
  if (qAlpha(color) == 255) return name.toStdString();
  return (name + QString::number(qAlpha(color), 16).rightJustified(2, '0')).toStdString();
}

// A shape is a serialized row of PageTable::Shapes.
class ShapeEngine : public QPaintEngine {
public:
  explicit ShapeEngine(PageTables& tables) : QPaintEngine(AllFeatures), tables_(tables) {}

  using QPaintEngine::drawEllipse;
  using QPaintEngine::drawPolygon;

  bool begin(QPaintDevice* /*device*/) override { return true; }
  bool end() override { return true; }
  Type type() const override { return User; }
  void updateState(const QPaintEngineState& /*state*/) override {}
  // Display lists have no images.
  void drawPixmap(const QRectF& /*target*/, const QPixmap& /*pixmap*/,
                  const QRectF& /*source*/) override {}

  void drawPath(const QPainterPath& path) override {
    std::string data;
    for (int index = 0; index < path.elementCount(); ++index) {
      const QPainterPath::Element element = path.elementAt(index);
      constexpr std::array commands{'M', 'L', 'C', ' '}; // by QPainterPath::ElementType
      appendPathPoint(data, commands.at(element.type), state->transform().map(QPointF(element)));
    }
    const bool isClosed =
        path.elementCount() > 2 && path.currentPosition() == QPointF(path.elementAt(0));
    addPath(isClosed ? data + 'Z' : data, true);
  }

  void drawPolygon(const QPointF* points, int pointCount, PolygonDrawMode mode) override {
    std::string data;
    for (int index = 0; index < pointCount; ++index)
      appendPathPoint(data, index == 0 ? 'M' : 'L', state->transform().map(points[index]));
    addPath(mode == PolylineMode ? data : data + 'Z', mode != PolylineMode);
  }

  void drawEllipse(const QRectF& rect) override {
    if (rect.width() != rect.height()) return QPaintEngine::drawEllipse(rect);
    const double radius = roundCoordinate(rect.width() / 2 * getZoom());
    std::string data;
    appendPathPoint(data, 'M', state->transform().map(rect.center()) - QPointF(radius, 0));
    for (const double direction : {1.0, -1.0}) {
      appendPathPoint(data, 'a', {radius, radius});
      data += " 0 1 0";
      appendPathPoint(data, ' ', {2 * direction * radius, 0});
    }
    addPath(data + 'Z', true);
  }

  void drawTextItem(const QPointF& position, const QTextItem& item) override {
    const QFont font = state->font();
    const Json style{{"fill", formatCssColor(state->pen().color().rgba())},
                     {"font-size", font.pixelSize()},
                     {"font-weight", font.bold() ? "bold" : "normal"}};
    std::string shape =
        std::string("[").append(std::to_string(tables_.internRow(PageTable::Styles, style)));
    shape.append(",").append(serializeJson(item.text().toStdString(), -1));
    const QTransform transform = state->transform();
    const QPointF origin = transform.map(position);
    for (const double value : {origin.x(), origin.y(), item.width()})
      appendCoordinate(shape, ',', value);
    if (transform.isRotating())
      appendCoordinate(shape, ',', qRadiansToDegrees(std::atan2(transform.m12(), transform.m11())));
    shapes_.push_back(shape + ']');
  }

  const std::vector<std::string>& shapes() const { return shapes_; }

private:
  double getZoom() const { return std::sqrt(std::abs(state->transform().determinant())); }

  std::size_t internPathStyle(bool isFillable) {
    const QPen pen = state->pen();
    const QBrush brush = state->brush();
    const QRgb fill = isFillable && brush.style() != Qt::NoBrush ? brush.color().rgba() : 0;
    const QRgb stroke = pen.style() != Qt::NoPen ? pen.color().rgba() : 0;
    const double width = roundCoordinate(pen.widthF() * getZoom());
    const auto [entry, isNew] = pathStyles_.try_emplace(
        {fill, stroke, width, pen.capStyle() | static_cast<int>(pen.joinStyle()),
         pen.dashPattern()});
    if (!isNew) return entry->second;
    Json style{{"fill", formatCssColor(fill)}};
    if (stroke != 0) {
      style.update({{"stroke", formatCssColor(stroke)}, {"stroke-width", width}});
      if (pen.capStyle() == Qt::RoundCap) style["stroke-linecap"] = "round";
      if (pen.joinStyle() == Qt::RoundJoin) style["stroke-linejoin"] = "round";
      std::string dashes;
      for (const double length : pen.dashPattern()) appendCoordinate(dashes, ' ', length * width);
      if (!dashes.empty()) style["stroke-dasharray"] = dashes.substr(1);
    }
    entry->second = tables_.internRow(PageTable::Styles, style);
    return entry->second;
  }

  void addPath(const std::string& data, bool isFillable) {
    const bool isFilled = isFillable && state->brush().style() != Qt::NoBrush;
    if (data.size() < 2 || (!isFilled && state->pen().style() == Qt::NoPen)) return;
    std::string& shape = shapes_.emplace_back("[");
    shape.append(std::to_string(internPathStyle(isFillable))).append(",\"");
    shape.append(data).append("\"]");
  }

  PageTables& tables_;
  std::map<std::tuple<QRgb, QRgb, double, int, QList<qreal>>, std::size_t> pathStyles_;
  std::vector<std::string> shapes_;
};

class ShapeDevice : public QPaintDevice, public HotspotSink {
public:
  ShapeDevice(QPaintEngine& engine, QSize size, std::vector<figure::Hotspot>& hotspots)
      : engine_(engine), size_(size), hotspots_(hotspots) {}

  QPaintEngine* paintEngine() const override { return &engine_; }
  void addHotspots(const std::vector<figure::Hotspot>& hotspots) override {
    hotspots_.insert(hotspots_.end(), hotspots.begin(), hotspots.end());
  }

protected:
  int metric(PaintDeviceMetric requested) const override {
    switch (requested) {
    case PdmWidth: return size_.width();
    case PdmHeight: return size_.height();
    case PdmDepth: return 32;
    case PdmDpiX:
    case PdmDpiY:
    case PdmPhysicalDpiX:
    case PdmPhysicalDpiY: return 96;
    case PdmDevicePixelRatio: return 1;
    default: return QPaintDevice::metric(requested);
    }
  }

private:
  QPaintEngine& engine_;
  QSize size_;
  std::vector<figure::Hotspot>& hotspots_;
};

} // namespace

RecordedDrawing recordDrawing(const Drawing& drawing, QSizeF size, const Style& style,
                              PageTables& tables) {
  RecordedDrawing recorded;
  ShapeEngine engine(tables);
  ShapeDevice device(engine, size.toSize(), recorded.hotspots);
  {
    QPainter painter(&device);
    drawing(painter, QRectF({}, size), style);
  }
  std::vector<std::size_t>& runs = recorded.shapeRuns;
  for (const std::string& shape : engine.shapes()) {
    const std::size_t index = tables.internSerializedRow(PageTable::Shapes, shape);
    if (!runs.empty() && runs[runs.size() - 2] + runs.back() == index)
      ++runs.back();
    else
      runs.insert(runs.end(), {index, 1});
  }
  return recorded;
}

} // namespace rafter::ui
