#include "core/frontend/python/syntax_tree.h"

#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/subprocess.h"

#include <algorithm>
#include <optional>

namespace rafter::frontend::python {
namespace {

// Answers each line, a JSON string, with a line that lists the nodes in preorder or gives an error.
constexpr std::string_view parserScript = R"py(
import ast, json, sys, warnings

MAX_DEPTH = 400
KINDS = {int: "Int", float: "Float", complex: "Complex", bool: "Bool", type(None): "None",
         type(...): "Ellipsis"}

class DepthError(Exception):
    pass

def encode(node: object, role: str, depth: int, out: list) -> None:
    if not isinstance(node, ast.AST):
        out.append([depth, "Missing", role, "", 0, 0, 0, 0])
        return
    line = getattr(node, "lineno", 0)
    if depth > MAX_DEPTH:
        raise DepthError(line)
    row = [depth, type(node).__name__, role, "", line, getattr(node, "col_offset", -1) + 1,
           getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", -1) + 1]
    out.append(row)
    if isinstance(node, ast.Constant):
        row[1] = KINDS.get(type(node.value), "String")
        row[3] = ascii(node.value).strip("'")[:200]
        return
    for name, value in ast.iter_fields(node):
        if name == "op":
            row[3] = type(value).__name__
        elif name == "asname" and value:
            out.append([depth + 1, "Name", name, value, 0, 0, 0, 0])
        elif isinstance(value, str):
            row[3] = value
        elif isinstance(value, list):
            for item in value:
                encode(item, name, depth + 1, out)
        elif isinstance(value, ast.AST) and name != "ctx":
            encode(value, name, depth + 1, out)

warnings.simplefilter("ignore")
for request in sys.stdin.buffer:
    nodes: list = []
    try:
        text = json.loads(request).lstrip("\ufeff")
        try:
            tree = ast.parse(text)
        except IndentationError as error:
            if error.msg != "unexpected indent" or text.lstrip("\r\n")[0] not in " \t":
                raise
            tree = ast.parse("if 1:\n" + text)  # pasted from inside a block
            tree.body = tree.body[0].body + tree.body[1:]
            ast.increment_lineno(tree, -1)
        encode(tree, "", 0, nodes)
        response: object = nodes
    except SyntaxError as error:
        response = {"message": error.msg, "line": error.lineno or 1, "column": error.offset or 1}
    except DepthError as error:
        response = {"max_depth": MAX_DEPTH, "line": error.args[0] or 1, "column": 1}
    except (RecursionError, MemoryError):
        response = {"line": 1, "column": 1}
    except ValueError as error:
        response = {"message": str(error), "line": 1, "column": 1}
    print(json.dumps(response, separators=(",", ":")), flush=True)
)py";

std::string describeParserError(const Json& response) {
  if (response.contains("message")) return response.at("message").get<std::string>();
  if (!response.contains("max_depth")) return translateMessage("python.too-large");
  const int maxDepth = response.at("max_depth").get<int>();
  return translateMessage("syntax.too-deep", {{"limit", maxDepth}});
}

std::string requestSyntaxTree(const std::string& text) {
  constexpr std::chrono::seconds timeout(5);
  constexpr std::uint64_t memoryLimit = 1'000'000'000;
  static std::optional<Subprocess> parser;
  if (!parser) {
    try {
      parser.emplace(
          platform::Command{.arguments = {"python3", "-I", "-S", "-c", std::string(parserScript)},
                            .memoryLimit = memoryLimit});
    } catch (const InputError&) {
      throw InputError(translateMessage("python.no-interpreter"),
                       translateMessage("python.install-hint"));
    }
  }
  try {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    parser->write(serializeJson(Json(text), -1) + "\n", deadline);
    if (auto response = parser->readLine(deadline)) return std::move(*response);
  } catch (const Subprocess::TimeoutError&) {
    parser.reset();
    throw InputError(translateMessage("python.parse-timeout", {{"seconds", timeout.count()}}),
                     translateMessage("parser.source-too-large-hint"));
  }
  parser.reset();
  throw InputError(translateMessage("python.parser-exited"),
                   translateMessage("python.parser-exited-hint"));
}

} // namespace

const SyntaxNode* SyntaxNode::find(std::string_view childRole) const {
  for (const SyntaxNode& child : children)
    if (child.role == childRole) return &child;
  return nullptr;
}

const SyntaxNode& SyntaxNode::get(std::string_view childRole) const {
  if (const SyntaxNode* child = find(childRole)) return *child;
  throw InputError(translateMessage("python.missing-child", {{"kind", kind}, {"role", childRole}}),
                   {}, range);
}

Statements SyntaxNode::list(std::string_view childRole) const {
  Statements found;
  for (const SyntaxNode& child : children)
    if (child.role == childRole) found.push_back(&child);
  return found;
}

void visitSyntax(const SyntaxNode& node, const std::function<bool(const SyntaxNode&)>& visit) {
  if (!visit(node)) return;
  for (const SyntaxNode& child : node.children) visitSyntax(child, visit);
}

std::string getDottedName(const SyntaxNode& node) {
  if (node.kind == "Attribute") return getDottedName(node.get("value")) + "." + node.text;
  return node.kind == "Name" ? node.text : "";
}

SyntaxNode parseSyntaxTree(const std::string& text) {
  const Json response = parseJson(requestSyntaxTree(text), "python3");
  if (response.is_object()) {
    const int line = response.at("line").get<int>(), column = response.at("column").get<int>();
    throw InputError(describeParserError(response), {}, {line, column, line, column + 1});
  }
  SyntaxNode root{.kind = "Module"};
  std::vector<SyntaxNode*> ancestors{&root};
  for (std::size_t i = 1; i < response.size(); ++i) {
    const Json& row = response[i];
    ancestors.resize(row[0].get<std::size_t>());
    ancestors.push_back(&ancestors.back()->children.emplace_back(SyntaxNode{
        .kind = row[1].get<std::string>(),
        .role = row[2].get<std::string>(),
        .text = row[3].get<std::string>(),
        .range = {row[4].get<int>(), row[5].get<int>(), row[6].get<int>(), row[7].get<int>()}}));
  }
  return root;
}

} // namespace rafter::frontend::python
