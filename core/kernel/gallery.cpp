#include "core/kernel/gallery.h"

#include "core/base/files.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/kernel/kernel_json.h"

#include <algorithm>
#include <sstream>

namespace rafter::inline kernel {
namespace {

// Returns false if `line` is code, not a metadata field.
bool readGalleryField(GalleryKernel& kernel, const std::string& line) {
  std::istringstream words(line);
  std::string marker;
  std::string key;
  if (!(words >> marker >> key) || (marker != "//" && marker != "#" && marker != "!")) return false;
  const auto parseFieldInteger = [&](const std::string& text) {
    if (const std::optional<std::int64_t> value = parseInteger(text)) return *value;
    throw InputError(
        translateMessage("kernel.gallery-not-number", {{"kernel", kernel.id}, {"text", text}}));
  };
  const std::map<std::string, std::string*> texts{{"name:", &kernel.name},
                                                  {"group:", &kernel.group},
                                                  {"teaches:", &kernel.description},
                                                  {"after:", &kernel.predecessorId}};
  const auto text = texts.find(key);
  if (text == texts.end() && key != "order:" && key != "sizes:") return false;
  for (std::string word; words >> word;) {
    if (key == "order:")
      kernel.order = static_cast<int>(parseFieldInteger(word));
    else if (key == "sizes:")
      kernel.sizes[word.substr(0, word.find('='))] =
          parseFieldInteger(word.substr(word.find('=') + 1));
    else
      *text->second += (text->second->empty() ? "" : " ") + word;
  }
  return true;
}

NumericKernel readGalleryFormulas(const std::string& text) {
  std::map<std::string, std::string> values;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    if (const std::size_t equals = line.find(" = "); equals != std::string::npos)
      values[line.substr(0, equals)] = line.substr(equals + 3);
  auto numbers =
      Json{{"precision", values["precision"]}, {"unit", values["unit"]}}.get<NumericKernel>();
  numbers.formulas.flops = values["flops"];
  numbers.formulas.bytes[MemoryLevel::Dram] = values["bytes"];
  return numbers;
}

// The language stays Detect, so that the user can replace the text with code in another language.
GalleryKernel readGalleryKernel(const std::filesystem::path& path) {
  GalleryKernel kernel{.id = path.stem().string()};
  std::istringstream lines(readFile(path, maxSourceBytes));
  std::string& code = kernel.source.text;
  for (std::string line; std::getline(lines, line);)
    if (!code.empty() || (!line.empty() && !readGalleryField(kernel, line))) code += line + "\n";
  if (path.extension() == ".formula") kernel.numbers = readGalleryFormulas(code);
  return kernel;
}

std::vector<GalleryKernel> readGallery(std::string_view extensionPrefix) {
  std::vector<GalleryKernel> kernels;
  for (const auto& file : std::filesystem::directory_iterator(getResourcePath("kernels")))
    if (file.path().extension().string().starts_with(extensionPrefix))
      kernels.push_back(readGalleryKernel(file.path()));
  std::ranges::sort(kernels, [](const GalleryKernel& a, const GalleryKernel& b) {
    return std::tie(a.order, a.id) < std::tie(b.order, b.id);
  });
  return kernels;
}

} // namespace

const std::vector<GalleryKernel>& getGalleryKernels() {
  static const std::vector<GalleryKernel> kernels = readGallery(".c");
  return kernels;
}

const std::vector<GalleryKernel>& getPythonGalleryKernels() {
  static const std::vector<GalleryKernel> kernels = readGallery(".py");
  return kernels;
}

const std::vector<GalleryKernel>& getFortranGalleryKernels() {
  static const std::vector<GalleryKernel> kernels = readGallery(".f90");
  return kernels;
}

const std::vector<GalleryKernel>& getFormulaGalleryKernels() {
  static const std::vector<GalleryKernel> kernels = readGallery(".formula");
  return kernels;
}

const GalleryKernel* findGalleryKernel(std::string_view id) {
  for (const auto getKernels : {getGalleryKernels, getPythonGalleryKernels,
                                getFortranGalleryKernels, getFormulaGalleryKernels})
    for (const GalleryKernel& kernel : getKernels())
      if (kernel.id == id) return &kernel;
  return nullptr;
}

} // namespace rafter::inline kernel
