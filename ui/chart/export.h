#pragma once

#include "core/base/enum_names.h"
#include "core/base/task_context.h"
#include "core/workspace/session.h"
#include "ui/theme/drawing.h"

#include <QImage>

#include <filesystem>

namespace rafter::ui {

enum class PageFormat : std::uint8_t { Wide, Standard, Column, A4, Letter };

constexpr EnumName getEnumName(PageFormat format) {
  switch (format) {
  case PageFormat::Wide: return {"16:9", "Slide, 16:9"};
  case PageFormat::Standard: return {"4:3", "Slide, 4:3"};
  case PageFormat::Column: return {"column", "Paper column"};
  case PageFormat::A4: return {"a4", "Paper, A4"};
  case PageFormat::Letter: return {"letter", "Paper, US Letter"};
  }
  return {};
}

struct ExportPage {
  QSizeF size{960, 540}; // what a Drawing sees, at 96 to the inch
  double pixelRatio = 2; // a PNG has this many times the pixels
  bool transparent = false;
  Style style = makeStyle(Theme::Light);
  bool isPaper = false; // it has margins, which a Drawing does not see

  QRectF getDrawingArea() const;
};

inline constexpr int maxImageSide = 16384;
inline constexpr double slideFontScale = 1.15; // of a slide's style, at the normal font size

ExportPage makePage(PageFormat shape, const ViewSettings& view);
ExportPage makePageForPixels(QSize pixels,
                             const ViewSettings& view); // laid out like a slide of that shape

// Throws InputError if no installed font has the family `name`.
void checkFontFamily(const QString& name);

Drawing makeRooflineDrawing(const Scene& scene, const Results& results);

QImage renderImage(const Drawing& drawing, const ExportPage& page);
QByteArray renderSvg(const Drawing& drawing, const ExportPage& page);
QByteArray renderPdf(const std::vector<Drawing>& pages, const ExportPage& page,
                     const TaskContext& context = {});

// The files that writeFigures() writes for `pageCount` drawings.
std::vector<std::filesystem::path> listFigureFiles(const std::filesystem::path& path,
                                                   std::size_t pageCount);

// The extension of `path` selects SVG, PDF or PNG; any other throws InputError. Several drawings
// become the pages of one PDF, or numbered files (talk-01.svg). Returns the files written.
// Progress is reported on the calling thread, before each page and while a PNG is compressed.
std::vector<std::filesystem::path> writeFigures(const std::filesystem::path& path,
                                                const std::vector<Drawing>& drawings,
                                                const ExportPage& page,
                                                const TaskContext& context = {});

// As an image and as SVG.
void copyDrawing(const Drawing& drawing, const ExportPage& page);
void copyFigure(const Session& session);

} // namespace rafter::ui
