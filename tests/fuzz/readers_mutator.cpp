#include "core/base/json.h"
#include "tests/fuzz/mutators.h"

#include <vector>

namespace rafter::fuzz {
namespace {

constexpr std::string_view edgeCaseNumbers =
    "0`1`-1`2`3`7`63`64`4096`0.5`1e-6`1e-15`1e-320`1e12`9e29`1e308`-0.0`1048576`2147483647`"
    "2147483648`4294967296`9223372036854775807`-9223372036854775808`18446744073709551615";
constexpr std::string_view edgeCaseWords =
    "` `nan`inf`1/0`1/4`1,5`1.234,5`1,234.5`1 234`< 0.001s`50%`2 GiB`3 ms`2^70`n/a`L1`L2`L3`DRAM`"
    "fp32`fp64`any`cpu`gpu`fpga`Name`Level`Flops`Bytes`Seconds`Time (ms)`Intensity`Bytes/flop`"
    "TFLOP/s`GB/s`Machine`Kbyte`nsecond`\u00a0`é`{bound}`=1+1`sx-9`arria-10`Core`PU`Group`0x0`0xf";

void collectJsonNodes(Json& node, std::vector<Json*>& nodes) {
  nodes.push_back(&node);
  if (node.is_structured())
    for (Json& child : node) collectJsonNodes(child, nodes);
}

void mutateContainer(Json& node, const Json& other, RandomSource& random) {
  if (!node.empty() && random.isOneIn(2))
    node.erase(std::next(node.begin(), static_cast<std::ptrdiff_t>(random.nextBelow(node.size()))));
  else if (node.is_array())
    node.push_back(node.empty() ? other : Json(random.pickElement(node)));
  else if (other.is_object())
    node.update(other);
}

std::string mutateJson(Json json, RandomSource& random) {
  std::vector<Json*> nodes;
  collectJsonNodes(json, nodes);
  Json& node = *random.pickElement(nodes);
  const Json other = *random.pickElement(nodes);
  if (random.isOneIn(8))
    node =
        random.isOneIn(2) ? other : Json::parse(random.pickAlternative("null`[]`{}`true`\"\"`0"));
  else if (node.is_structured())
    mutateContainer(node, other, random);
  else if (node.is_boolean())
    node = !node.get<bool>();
  else if (node.is_string())
    node = other.is_string() ? other : Json(random.pickAlternative(edgeCaseWords));
  else
    node = Json::parse(random.pickAlternative(edgeCaseNumbers));
  return serializeJson(json, -1);
}

struct TextSlice {
  std::size_t begin = 0, length = 0;
};

// The text between two of `delimiters`, around a random offset.
TextSlice pickRandomSlice(const std::string& text, const char* delimiters, RandomSource& random) {
  const std::size_t begin = text.find_last_of(delimiters, random.nextBelow(text.size())) + 1;
  return {begin, std::min(text.find_first_of(delimiters, begin), text.size()) - begin};
}

std::string mutateLines(std::string text, RandomSource& random) {
  const bool isXml = text.starts_with('<');
  if (random.isOneIn(4)) {
    const TextSlice from = pickRandomSlice(text, "\n", random),
                    to = pickRandomSlice(text, "\n", random);
    return random.isOneIn(2) ? text.erase(from.begin, from.length + 1)
                             : text.insert(to.begin, text.substr(from.begin, from.length) + "\n");
  }
  if (!isXml && random.isOneIn(20)) {
    std::ranges::replace(text, ",;\t."[random.nextBelow(4)], ",;\t "[random.nextBelow(4)]);
    return text;
  }
  const char* delimiters = isXml ? "\"" : ",;\t\n\"";
  TextSlice cell = pickRandomSlice(text, delimiters, random);
  for (int i = 0; isXml && i < 20 && (cell.begin < 2 || text[cell.begin - 2] != '='); ++i)
    cell = pickRandomSlice(text, delimiters, random);
  const TextSlice other = pickRandomSlice(text, delimiters, random);
  return text.replace(cell.begin, cell.length,
                      random.isOneIn(4) ? text.substr(other.begin, other.length)
                                        : random.pickAlternative(
                                              random.isOneIn(2) ? edgeCaseNumbers : edgeCaseWords));
}

} // namespace

std::string mutateData(const std::string& text, RandomSource& random) {
  if (text.empty()) return text;
  try {
    if (text.starts_with('{')) return mutateJson(parseJson(text, ""), random);
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): then it is text like any other
  }
  return mutateLines(text, random);
}

} // namespace rafter::fuzz
