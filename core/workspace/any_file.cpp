#include "core/workspace/any_file.h"

#include "core/base/message.h"
#include "core/workspace/machines.h"

#include <QRegularExpression>

namespace rafter::inline workspace {

ImportResult importAnyFile(const std::filesystem::path& path, const ColumnChoices& choices) {
  const QString extension = QString::fromStdString(path.extension().string()).toLower();
  if (extension == ".xml") return {.machines = {importTopologyFile(path)}};
  return importFile(path, choices);
}

ImportResult importPastedText(const std::string& text, const ColumnChoices& choices) {
  static const QRegularExpression sourcePattern(
      R"(\b(for|while)\s*\(|\b(__)?(kernel|global__)\s+void\b)");
  if (!QString::fromStdString(text).contains(sourcePattern))
    return importPastedCells(text, choices);
  return {.kernels = {{.name = translateMessage("kernels.pasted-name"),
                       .definition = KernelSource{.text = text}}}};
}

} // namespace rafter::inline workspace
