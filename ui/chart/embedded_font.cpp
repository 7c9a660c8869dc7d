#include "ui/chart/embedded_font.h"

#include <QRawFont>
#include <QSet>

#include <hb-subset.h>
#include <memory>
#include <new>

namespace rafter::ui {
namespace {

template <typename Object> using HarfBuzzPointer = std::unique_ptr<Object, void (*)(Object*)>;

HarfBuzzPointer<hb_blob_t> serializeFace(hb_face_t* face) {
  return {hb_face_reference_blob(face), hb_blob_destroy};
}

// A font file with the tables that a browser needs. Qt does not give the installed file's path.
HarfBuzzPointer<hb_blob_t> assembleFontFile(const QRawFont& font) {
  const HarfBuzzPointer<hb_face_t> builder(hb_face_builder_create(), hb_face_destroy);
  for (const char* name :
       {"OS/2", "cmap", "glyf", "head", "hhea", "hmtx", "loca", "maxp", "name", "post"}) {
    const QByteArray table = font.fontTable(name);
    const HarfBuzzPointer<hb_blob_t> blob(
        hb_blob_create(table.constData(), static_cast<unsigned>(table.size()),
                       HB_MEMORY_MODE_DUPLICATE, nullptr, nullptr),
        hb_blob_destroy);
    hb_face_builder_add_table(builder.get(), hb_tag_from_string(name, -1), blob.get());
  }
  return serializeFace(builder.get());
}

QByteArray subsetFont(const QRawFont& font, const QSet<char32_t>& characters) {
  const HarfBuzzPointer<hb_subset_input_t> input(hb_subset_input_create_or_fail(),
                                                 hb_subset_input_destroy);
  if (!input) throw std::bad_alloc();
  hb_subset_input_set_flags(input.get(), HB_SUBSET_FLAGS_NO_HINTING);
  for (const char32_t character : characters)
    hb_set_add(hb_subset_input_unicode_set(input.get()), character);
  const HarfBuzzPointer<hb_face_t> face(hb_face_create(assembleFontFile(font).get(), 0),
                                        hb_face_destroy);
  const HarfBuzzPointer<hb_face_t> subset(hb_subset_or_fail(face.get(), input.get()),
                                          hb_face_destroy);
  if (!subset) return {};
  const HarfBuzzPointer<hb_blob_t> file = serializeFace(subset.get());
  unsigned size = 0;
  const char* bytes = hb_blob_get_data(file.get(), &size);
  return {bytes, size};
}

} // namespace

QByteArray buildFontFaceCss(const QString& text) {
  constexpr char32_t firstCjkCharacter = 0x2e80;
  QSet<char32_t> characters;
  for (const char32_t character : text.toUcs4())
    if (character >= firstCjkCharacter) characters << character;
  if (characters.empty()) return {};
  const QRawFont font = QRawFont::fromFont(QFont(embeddedFontFamily));
  characters.removeIf([&](char32_t character) { return !font.supportsCharacter(character); });
  const QByteArray file = characters.empty() ? QByteArray() : subsetFont(font, characters);
  if (file.isEmpty()) return {};
  return QByteArray("@font-face{font-family:\"") + embeddedFontFamily +
         "\";src:url(data:font/ttf;base64," + file.toBase64() + ")}";
}

} // namespace rafter::ui
