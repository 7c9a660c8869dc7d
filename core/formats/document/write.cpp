#include "core/document/measurement_json.h"
#include "core/document/stored_message.h"
#include "core/formats/document/fields.h"
#include "core/formats/document_file.h"
#include "core/kernel/kernel_json.h"
#include "core/machine/machine_json.h"

#include <algorithm>

namespace rafter::inline formats::stored {
namespace {

using OrderedJson = DocumentSchema::Output;

OrderedJson splitCodeLines(std::string_view text) {
  OrderedJson lines = OrderedJson::array();
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return lines;
}

class DocumentWriter : public DocumentSchema {
public:
  OrderedJson writeDocument(const Document& value) {
    OrderedJson out{{"rafter", "document"}, {"format", documentFormat}};
    encodeFields(out, value, *this);
    for (const auto& [key, machine] : machines_) out["machines"][key] = machineToJson(*machine);
    for (const auto& [key, points] : points_) out["points"][key] = encodeJson(*points, *this);
    return out;
  }

  void encodeInto(OrderedJson& kernel, const KernelDefinition& definition) {
    const auto* source = std::get_if<KernelSource>(&definition);
    kernel[source ? "code" : "numbers"] = encodeJson(definition, *this);
    if (source) kernel["code"]["text"] = splitCodeLines(source->text);
  }

  static OrderedJson encode(const Message& message) { return encodeStoredMessage(message); }

  OrderedJson encode(const Machine& machine) {
    return internValue(machines_, machine, machine.id.empty() ? "machine" : machine.id);
  }

  OrderedJson encode(const SharedPoints& points) {
    return points ? OrderedJson(internValue(points_, *points, "set")) : OrderedJson();
  }

private:
  template <typename T> using NamedTable = std::vector<std::pair<std::string, const T*>>;

  template <typename T>
  static std::string internValue(NamedTable<T>& table, const T& value,
                                 const std::string& baseName) {
    const auto existing = std::ranges::find_if(
        table, [&](const auto& entry) { return entry.second == &value || *entry.second == value; });
    if (existing != table.end()) return existing->first;
    std::string key = baseName;
    for (int n = 2; std::ranges::count(table, key, &NamedTable<T>::value_type::first) > 0; ++n)
      key = baseName + "-" + std::to_string(n);
    table.emplace_back(key, &value);
    return key;
  }

  NamedTable<Machine> machines_;
  NamedTable<std::vector<ImportedPoint>> points_;
};

} // namespace
} // namespace rafter::inline formats::stored

std::string rafter::serializeDocument(const Document& document) {
  return stored::DocumentWriter().writeDocument(document).dump(2, ' ', false,
                                                               Json::error_handler_t::replace) +
         '\n';
}
