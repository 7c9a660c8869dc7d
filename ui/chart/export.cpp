#include "ui/chart/export.h"

#include "core/base/locale.h"
#include "core/base/number_format.h"
#include "core/base/output_file.h"
#include "ui/chart/embedded_font.h"
#include "ui/theme/translate.h"

#include <QBuffer>
#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QMimeData>
#include <QPageSize>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

#include <chrono>
#include <format>
#include <future>

namespace rafter::ui {
namespace {

constexpr int pixelsPerInch = 96;

void paintPage(QPainter& painter, const Drawing& drawing, const ExportPage& page) {
  if (!page.transparent) painter.fillRect(QRectF({}, page.size), page.style.baseColor);
  painter.save();
  painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  drawing(painter, page.getDrawingArea(), page.style);
  painter.restore();
}

// Qt writes a group for every change of pen, and names no font to fall back on.
QByteArray cleanUpSvg(const QByteArray& written) {
  static const QRegularExpression emptyGroup(R"(<g [^<>]*>\s*</g>\s*)");
  static const QRegularExpression sans(R"(font-family="DejaVu Sans"(?=[^<>]*>))");
  static const QRegularExpression mono(R"(font-family="DejaVu Sans Mono"(?=[^<>]*>))");
  static const QRegularExpression otherFamily(R"re(font-family="([^",]+)"(?=[^<>]*>))re");
  static const QRegularExpression notInXml(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}])");
  QString svg = QString::fromUtf8(written);
  svg.remove(emptyGroup)
      .replace(notInXml, " ")
      .replace(sans, R"(font-family="DejaVu Sans, Verdana, sans-serif")")
      .replace(mono, R"(font-family="DejaVu Sans Mono, Menlo, monospace")")
      .replace(otherFamily, R"(font-family="'\1', sans-serif")");
  if (const QByteArray fontFace = buildFontFaceCss(svg); !fontFace.isEmpty()) {
    static const QRegularExpression genericFamily(R"re(, (sans-serif|monospace)"(?=[^<>]*>))re");
    svg.replace(genericFamily, QString(R"(, %1, \1")").arg(embeddedFontFamily));
    svg.insert(svg.indexOf("</defs>"), "<style>" + fontFace + "</style>\n");
  }
  return svg.toUtf8();
}

QByteArray renderPng(const Drawing& drawing, const ExportPage& page,
                     const std::function<void()>& onWait) {
  QByteArray bytes;
  constexpr int quickCompression = 80;
  const QImage image = renderImage(drawing, page);
  std::future<bool> isEncoded = std::async(std::launch::async, [&] {
    QBuffer buffer(&bytes);
    return image.save(&buffer, "PNG", quickCompression);
  });
  while (isEncoded.wait_for(std::chrono::milliseconds(15)) != std::future_status::ready) onWait();
  if (!isEncoded.get())
    throw InputError(translateMessage("image.not-encoded",
                                      {{"width", image.width()}, {"height", image.height()}}),
                     translateMessage("image.smaller-size"));
  return bytes;
}

void reportPageProgress(const TaskContext& context, std::size_t index, std::size_t pageCount) {
  context.reportProgress(static_cast<double>(index) / static_cast<double>(pageCount));
}

QString getLowerCaseExtension(const std::filesystem::path& path) {
  return QString::fromStdString(path.extension().string()).toLower();
}

void writeBytes(const std::filesystem::path& path, OutputKind kind, const QByteArray& bytes) {
  writeOutputFile(path, kind, {bytes.constData(), static_cast<std::size_t>(bytes.size())});
}

} // namespace

QRectF ExportPage::getDrawingArea() const {
  const double margin = isPaper ? 0.55 * pixelsPerInch : 0;
  return QRectF({}, size).adjusted(margin, margin, -margin, -margin);
}

ExportPage makePage(PageFormat shape, const ViewSettings& view) {
  if (shape == PageFormat::A4 || shape == PageFormat::Letter)
    return {.size = QPageSize::size(shape == PageFormat::A4 ? QPageSize::A4 : QPageSize::Letter,
                                    QPageSize::Inch) *
                    pixelsPerInch,
            .pixelRatio = 300.0 / pixelsPerInch,
            .style = makeStyle(view.theme == Theme::Dark ? Theme::Light : view.theme,
                               slideFontScale * view.scale),
            .isPaper = true};
  if (shape == PageFormat::Column) // 3.5 inches, with a font size of about 7 points
    return {
        .size = {336, 264}, .pixelRatio = 6.25, .style = makeStyle(view.theme, 0.66 * view.scale)};
  return makePageForPixels(shape == PageFormat::Wide ? QSize(1920, 1080) : QSize(1600, 1200), view);
}

ExportPage makePageForPixels(QSize pixels, const ViewSettings& view) {
  const double ratio = std::min(pixels.width() / 800.0, pixels.height() / 540.0);
  return {.size = QSizeF(pixels) / ratio,
          .pixelRatio = ratio,
          .style = makeStyle(view.theme, slideFontScale * view.scale)};
}

void checkFontFamily(const QString& name) {
  if (!QFontDatabase::hasFamily(name))
    throw InputError(translateMessage("image.no-font", {{"name", name.toStdString()}}),
                     translateMessage("image.no-font-hint"));
}

QImage renderImage(const Drawing& drawing, const ExportPage& page) {
  const QSize pixels = (page.size * page.pixelRatio).toSize();
  if (std::max(pixels.width(), pixels.height()) > maxImageSide)
    throw InputError(translateMessage("image.too-large", {{"width", pixels.width()},
                                                          {"height", pixels.height()},
                                                          {"limit", maxImageSide}}),
                     translateMessage("image.too-large-hint"));
  QImage image(pixels, QImage::Format_ARGB32_Premultiplied);
  if (image.isNull())
    throw InputError(translateMessage("image.out-of-memory",
                                      {{"width", pixels.width()}, {"height", pixels.height()}}));
  image.fill(page.transparent ? QColor(Qt::transparent) : page.style.baseColor);
  {
    QPainter painter(&image);
    painter.scale(page.pixelRatio, page.pixelRatio);
    paintPage(painter, drawing, page);
  }
  if (!page.transparent) image.reinterpretAsFormat(QImage::Format_RGB32);
  const int dotsPerMeter = qRound(page.pixelRatio * pixelsPerInch / 0.0254);
  image.setDotsPerMeterX(dotsPerMeter);
  image.setDotsPerMeterY(dotsPerMeter);
  return image;
}

QByteArray renderSvg(const Drawing& drawing, const ExportPage& page) {
  QBuffer buffer;
  QSvgGenerator svg;
  svg.setOutputDevice(&buffer);
  svg.setResolution(pixelsPerInch);
  svg.setSize(page.size.toSize());
  svg.setViewBox(QRectF({}, page.size));
  svg.setTitle(translateLabel("image.svg-title"));
  svg.setDescription(translateLabel("image.svg-description"));
  {
    QPainter painter(&svg);
    paintPage(painter, drawing, page);
  }
  return cleanUpSvg(buffer.data());
}

QByteArray renderPdf(const std::vector<Drawing>& pages, const ExportPage& page,
                     const TaskContext& context) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter pdf(&buffer);
  pdf.setCreator("Rafter");
  pdf.setResolution(pixelsPerInch);
  pdf.setPageSize(QPageSize(page.size / pixelsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
  pdf.setPageMargins({});
  {
    QPainter painter(&pdf);
    for (std::size_t index = 0; index < pages.size(); ++index) {
      reportPageProgress(context, index, pages.size());
      if (index > 0) pdf.newPage();
      paintPage(painter, pages[index], page);
    }
  }
  return buffer.data();
}

std::vector<std::filesystem::path> listFigureFiles(const std::filesystem::path& path,
                                                   std::size_t pageCount) {
  if (pageCount == 1 || getLowerCaseExtension(path) == ".pdf") return {path};
  std::vector<std::filesystem::path> files(pageCount, path);
  for (std::size_t index = 0; index < pageCount; ++index)
    files[index].replace_filename(
        std::format("{}-{:02}{}", path.stem().string(), index + 1, path.extension().string()));
  return files;
}

std::vector<std::filesystem::path> writeFigures(const std::filesystem::path& path,
                                                const std::vector<Drawing>& drawings,
                                                const ExportPage& page,
                                                const TaskContext& context) {
  const QString suffix = getLowerCaseExtension(path);
  if (suffix == ".pdf") {
    writeBytes(path, OutputKind::Pdf, renderPdf(drawings, page, context));
    return {path};
  }
  if (suffix != ".svg" && suffix != ".png")
    throw InputError(
        Diagnostic{.message = translateMessage("image.unknown-extension",
                                               {{"extension", path.extension().string()}}),
                   .hint = translateMessage("image.extension-hint"),
                   .file = path.string()});
  const OutputKind kind = suffix == ".svg" ? OutputKind::Svg : OutputKind::Png;
  // All paths are checked first, so that a rejected export writes no file.
  std::vector<std::filesystem::path> files = listFigureFiles(path, drawings.size());
  for (const std::filesystem::path& file : files) checkOutputFile(file, kind);
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto reportProgress = [&] { reportPageProgress(context, index, files.size()); };
    reportProgress();
    writeBytes(files[index], kind,
               kind == OutputKind::Svg ? renderSvg(drawings[index], page)
                                       : renderPng(drawings[index], page, reportProgress));
  }
  return files;
}

void copyDrawing(const Drawing& drawing, const ExportPage& page) {
  auto contents = std::make_unique<QMimeData>();
  contents->setImageData(renderImage(drawing, page));
  contents->setData("image/svg+xml", renderSvg(drawing, page));
  QGuiApplication::clipboard()->setMimeData(contents.release());
}

void copyFigure(const Session& session) {
  const ScopedLocale scope(session.document().locale);
  copyDrawing(makeRooflineDrawing(session.scene(), session.allResults()),
              makePage(PageFormat::Wide, session.scene().view));
}

} // namespace rafter::ui
