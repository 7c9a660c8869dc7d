#pragma once

#include "core/machine/presets.h"
#include "core/workspace/session.h"

#include <QTemporaryDir>

#include <string_view>

// Initial states for MainWindowDriver.
namespace rafter::test {

inline Document makeMachineDocument(std::string_view presetId = "opteron-x2-textbook") {
  return {.scene = {.machine = preset(presetId).value()}};
}

inline Document makeKernelDocument(std::string_view galleryId = "five_point",
                                   std::string_view presetId = "opteron-x2-textbook") {
  Document document = makeMachineDocument(presetId);
  document.scene.addKernel(makeGalleryKernel(galleryId).value());
  return document;
}

// Points XDG_DATA_HOME at an empty directory, so that no machine has been measured or saved.
struct EmptyDataDirectory : QTemporaryDir {
  EmptyDataDirectory() { qputenv("XDG_DATA_HOME", path().toUtf8()); }
};

} // namespace rafter::test
