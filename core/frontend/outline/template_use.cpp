#include "core/frontend/outline/template_use.h"

#include "core/base/join.h"
#include "core/base/message.h"

#include <algorithm>
#include <format>
#include <set>

namespace rafter::frontend {
namespace {

// Returns the parameter lists of the template headers at the start of `head`.
std::vector<Tokens> findTemplateHeaders(Tokens head) {
  std::vector<Tokens> headers;
  for (std::size_t i = 0; i + 2 < head.size() && head[i] == "template" && head[i + 1] == "<";) {
    const std::size_t end = skipTemplateArguments(head, i + 1);
    if (end < i + 3) break;
    headers.push_back(head.subspan(i + 2, end - i - 3));
    i = end;
  }
  return headers;
}

// "float" if the source explicitly instantiates templates for float, and none for double.
std::string selectTemplateType(Tokens tokens) {
  bool hasFloat = false;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token != "template" || token + 1 == tokens.end() || !token[1].isName()) continue;
    const Tokens declaration(token, std::find(token, tokens.end(), ";"));
    if (hasName(declaration, "double")) return "double";
    hasFloat |= hasName(declaration, "float");
  }
  return hasFloat ? "float" : "double";
}

// Values for the tile sizes `names` of a device kernel, by their use in `body`: 8 for the step of
// a loop and for the extent of a thread's own array, and for the extent of a shared array whatever
// gives a block 256 or 512 threads. Empty unless every name has one of these uses.
Defines selectTileSizes(Tokens body, const std::vector<std::string>& names) {
  std::set<std::string_view> steps, privateExtents, sharedExtents;
  bool isShared = false;
  for (std::size_t i = 2; i + 2 < body.size(); ++i) {
    isShared =
        body[i] == "__shared__" || body[i - 1] == "__shared__" || (isShared && body[i] != ";");
    if (body[i] == "+=" && body[i + 2] == ")") steps.insert(body[i + 1].text);
    const bool isDeclaration = body[i - 1].isName() && body[i - 2].isName() &&
                               !isInWordList(body[i - 2].text, "return else");
    if (body[i] != "[" || !(isShared || isDeclaration)) continue;
    for (const Token& token : body.first(findClosingBracket(body, i)).subspan(i))
      if (std::ranges::contains(names, token.text))
        (isShared ? sharedExtents : privateExtents).insert(token.text);
  }
  Defines sizes;
  for (const std::string& name : names) {
    if (steps.contains(name) || privateExtents.contains(name))
      sizes[name] = "8";
    else if (sharedExtents.contains(name) && !privateExtents.empty())
      sizes[name] = privateExtents.size() > 1 ? "128" : "64";
    else
      return {};
  }
  return sizes;
}

class TemplateArguments {
public:
  TemplateArguments(std::string type, const Defines& defines)
      : type_(std::move(type)), defines_(defines) {}

  std::vector<std::string> values, missingNames;
  bool hasMissingFlag = false; // a bool has no typical value

  // Returns "<double, 32>", or "" if there are no parameters.
  std::string bindParameters(Tokens parameters) {
    std::vector<std::string> arguments;
    for (std::size_t start = 0, i = 0; start < parameters.size();) {
      if (i < parameters.size() && parameters[i] != ",") {
        i = parameters[i] == "<"
                ? skipTemplateArguments(parameters, i)
                : std::min(findClosingBracket(parameters, i) + 1, parameters.size());
        continue;
      }
      if (i > start) arguments.push_back(bindParameter(parameters.subspan(start, i - start)));
      start = ++i;
    }
    values.append_range(arguments);
    return arguments.empty() ? "" : std::format("<{}>", join(arguments, ", "));
  }

  std::string substituteParameters(Tokens tokens) const {
    std::string text;
    for (const Token& token : tokens) {
      const auto value = bound_.find(token.text);
      text.append(text.empty() ? "" : " ");
      text.append(value == bound_.end() ? token.text : std::string_view(value->second));
    }
    return text;
  }

private:
  std::string bindParameter(Tokens parameter) {
    const auto equals = std::find(parameter.begin() + 1, parameter.end(), "=");
    const std::string_view name = std::prev(equals)->text;
    const bool isValue = std::ranges::any_of(Tokens(parameter.begin(), equals), [](const Token& x) {
      return isInWordList(x.text, "int unsigned long short bool auto uint") ||
             x.text.ends_with("_t");
    });
    std::string& value = bound_[name];
    if (const auto given = defines_.find(std::string(name)); given != defines_.end())
      return value = given->second;
    if (equals != parameter.end())
      return value = substituteParameters(Tokens(equals + 1, parameter.end()));
    if (!isValue) return value = type_;
    missingNames.emplace_back(name);
    hasMissingFlag |= hasName(parameter, "bool");
    return value = "32"; // a warp, and a common tile width
  }

  std::string type_;
  const Defines& defines_;
  std::map<std::string_view, std::string> bound_;
};

} // namespace

std::optional<TemplateUse> generateTemplateUse(const FileOutline& source,
                                               const FunctionOutline& function,
                                               const std::string& requestedType,
                                               const Defines& defines) {
  TemplateArguments arguments(
      requestedType.empty() ? selectTemplateType(source.tokens) : requestedType, defines);
  std::string name;
  for (const Tokens classHead : function.classHeads) {
    name += findClassName(classHead);
    for (const Tokens header : findTemplateHeaders(classHead))
      name += arguments.bindParameters(header);
    name += "::";
  }
  const Tokens qualifier = function.getQualifier();
  auto classHeaderCount = std::count(qualifier.begin(), qualifier.end(), "<");
  std::string ownArguments;
  for (const Tokens header : findTemplateHeaders(function.head))
    if (const std::string bound = arguments.bindParameters(header); classHeaderCount-- <= 0)
      ownArguments = bound;
  if (arguments.values.empty()) return std::nullopt;
  if (Defines tileSizes = selectTileSizes(function.body, arguments.missingNames);
      !tileSizes.empty() && arguments.values.size() > 2 && function.isDeviceKernel) {
    std::vector<std::string> assignments;
    assignments.reserve(tileSizes.size());
    for (const std::string& size : arguments.missingNames)
      assignments.push_back(std::format("{} = {}", size, tileSizes.at(size)));
    tileSizes.insert_range(defines);
    auto use = generateTemplateUse(source, function, requestedType, tileSizes);
    if (use) use->assumedTileSizes = join(assignments, ", ");
    return use;
  }
  if (arguments.missingNames.size() > 1 || arguments.hasMissingFlag)
    throw InputError(translateMessage("selection.template-values-unknown",
                                      {{"function", function.name},
                                       {"names", join(arguments.missingNames, ", ")}}),
                     translateMessage("selection.template-values-unknown-hint",
                                      {{"name", arguments.missingNames[0]}}),
                     function.head[function.nameIndex].getRange());
  std::string code =
      std::format("static void {}() {{ (void)&{}{}{}{}; }}", instantiatorName, name,
                  arguments.substituteParameters(qualifier), function.name, ownArguments);
  if (!function.namespacePath.empty())
    code = std::format("namespace {} {{ {} }}", function.namespacePath, code);
  return TemplateUse{code + "\n", join(arguments.values, ", ")};
}

} // namespace rafter::frontend
