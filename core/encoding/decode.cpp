#include "core/encoding/decode.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"

#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <cstdint>

namespace rafter::inline encoding {

std::string decodeText(std::string_view bytes) {
  // ICU's statistics need more text than a short file has, so the detector also sees a suffix.
  // UTF-8 gets full confidence only from four multibyte characters on, and a Windows-1252 table of
  // numbers has too few words to score above UTF-16.
  const std::string sample =
      std::string(bytes) + "\nßßßß the and of to in the and of to in the and of to in";
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<std::int32_t>(sample.size()),
                 &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  if (match == nullptr)
    throw InputError(translateMessage("file.unknown-encoding"),
                     translateMessage("file.encoding-hint"));
  const icu::UnicodeString decoded(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                                   ucsdet_getName(match, &status));
  if (decoded.indexOf(u'\0') >= 0)
    throw InputError(translateMessage("file.zero-byte"), translateMessage("file.encoding-hint"));
  std::string text;
  decoded.tempSubString(decoded.charAt(0) == u'\uFEFF' ? 1 : 0).toUTF8String(text);
  return text;
}

} // namespace rafter::inline encoding
