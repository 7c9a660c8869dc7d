#include "core/base/json_codec.h"
#include "core/kernel/kernel_json.h"
#include "core/kernel/nest_enum_names.h"

namespace rafter::inline kernel {
namespace {

struct ParseResultSchema : JsonSchema {
  static constexpr bool requiresAllKeys = true;

  static constexpr auto getFields(const TextSpan&) {
    return std::tuple{Field{"header", &TextSpan::header}, Field{"begin", &TextSpan::begin},
                      Field{"end", &TextSpan::end}};
  }

  static constexpr auto getFields(const InstrumentationSite&) {
    return std::tuple{Field{"span", &InstrumentationSite::span},
                      Field{"isLoopBody", &InstrumentationSite::isLoopBody},
                      Field{"flops", &InstrumentationSite::flops}};
  }

  static constexpr auto getFields(const Size&) {
    return std::tuple{Field{"name", &Size::name},
                      Field{"origin", &Size::origin},
                      Field{"value", &Size::value},
                      Field{"maximum", &Size::maxValue},
                      Field{"needsParse", &Size::requiresReparse},
                      Field{"path", &Size::accessPath},
                      Field{"definition", &Size::definition}};
  }

  static constexpr auto getFields(const Array&) {
    return std::tuple{Field{"name", &Array::name},
                      Field{"scalar", &Array::scalar},
                      Field{"elementBytes", &Array::elementBytes},
                      Field{"extents", &Array::extents},
                      Field{"space", &Array::space},
                      Field{"mayAlias", &Array::mayAlias},
                      Field{"holder", &Array::storageKind},
                      Field{"declaredInLoop", &Array::declaredInLoop}};
  }

  static constexpr auto getFields(const Variable&) {
    return std::tuple{Field{"name", &Variable::name}, Field{"scalar", &Variable::scalar},
                      Field{"declaredInLoop", &Variable::declaredInLoop}};
  }

  static constexpr auto getFields(const Access&) {
    return std::tuple{Field{"array", &Access::array}, Field{"subscripts", &Access::subscripts},
                      Field{"offset", &Access::offset}, Field{"bytes", &Access::bytes}};
  }

  static constexpr auto getFields(const Operation&) {
    return std::tuple{Field{"id", &Operation::id},
                      Field{"counterSite", &Operation::instrumentationSite},
                      Field{"kind", &Operation::kind},
                      Field{"scalar", &Operation::scalar},
                      Field{"lanes", &Operation::lanes},
                      Field{"inputs", &Operation::inputs},
                      Field{"variable", &Operation::variable},
                      Field{"access", &Operation::access},
                      Field{"index", &Operation::index},
                      Field{"text", &Operation::text},
                      Field{"where", &Operation::range},
                      Field{"isVolatile", &Operation::isVolatile},
                      Field{"isAtomic", &Operation::isAtomic},
                      Field{"isFirstTouch", &Operation::isFirstTouch},
                      Field{"unit", &Operation::unit}};
  }

  static constexpr auto getFields(const Pragmas&) {
    return std::tuple{Field{"unroll", &Pragmas::unroll}, Field{"ivdep", &Pragmas::ivdep},
                      Field{"ivdepArrays", &Pragmas::ivdepArrays},
                      Field{"safelen", &Pragmas::safelen},
                      Field{"ompParallel", &Pragmas::ompParallel}};
  }

  static constexpr auto getFields(const GridIndex&) {
    return std::tuple{Field{"role", &GridIndex::role}, Field{"axis", &GridIndex::axis}};
  }

  static constexpr auto getFields(const GridAxis&) {
    return std::tuple{Field{"blockSize", &GridAxis::blockSize},
                      Field{"firstThread", &GridAxis::firstThread},
                      Field{"threadCount", &GridAxis::threadCount}};
  }

  static constexpr auto getFields(const Loop&) {
    return std::tuple{Field{"id", &Loop::id},
                      Field{"counterSite", &Loop::instrumentationSite},
                      Field{"counter", &Loop::inductionVariableName},
                      Field{"trips", &Loop::tripCount},
                      Field{"workItems", &Loop::isWorkItemLoop},
                      Field{"gridIndex", &Loop::gridIndex},
                      Field{"pragmas", &Loop::pragmas},
                      Field{"body", &Loop::body},
                      Field{"where", &Loop::range},
                      Field{"algorithm", &Loop::algorithm},
                      Field{"isThreadTeam", &Loop::isThreadTeam},
                      Field{"runtime", &Loop::runtime},
                      Field{"hasBarrier", &Loop::hasBarrier},
                      Field{"isInitializer", &Loop::isInitializer}};
  }

  static constexpr auto getFields(const Branch&) {
    return std::tuple{Field{"condition", &Branch::condition}, Field{"then", &Branch::thenBlock},
                      Field{"otherwise", &Branch::elseBlock}, Field{"where", &Branch::range},
                      Field{"swapsPointers", &Branch::swapsPointers}};
  }

  static constexpr auto getFields(const Parameter&) {
    return std::tuple{Field{"name", &Parameter::name}, Field{"type", &Parameter::type},
                      Field{"array", &Parameter::array}, Field{"size", &Parameter::size}};
  }

  static constexpr auto getFields(const InferredDeclaration&) {
    return std::tuple{Field{"name", &InferredDeclaration::name},
                      Field{"type", &InferredDeclaration::type},
                      Field{"dimensions", &InferredDeclaration::dimensions}};
  }

  static constexpr auto getFields(const LaunchDimension&) {
    return std::tuple{Field{"items", &LaunchDimension::workItemCount},
                      Field{"groupSize", &LaunchDimension::groupSize},
                      Field{"guarded", &LaunchDimension::isGuarded}};
  }

  static constexpr auto getFields(const SourceEdit&) {
    return std::tuple{Field{"span", &SourceEdit::span}, Field{"text", &SourceEdit::text}};
  }

  static constexpr auto getFields(const RunDriver&) {
    return std::tuple{Field{"edits", &RunDriver::edits}, Field{"plan", &RunDriver::plan},
                      Field{"values", &RunDriver::values}, Field{"arrays", &RunDriver::arrays},
                      Field{"rejection", &RunDriver::rejection}};
  }

  static constexpr auto getFields(const LoopNest&) {
    return std::tuple{Field{"counterSites", &LoopNest::instrumentationSites},
                      Field{"launch", &LoopNest::launch},
                      Field{"gridAxes", &LoopNest::gridAxes},
                      Field{"dependsOnTeamSize", &LoopNest::dependsOnTeamSize},
                      Field{"function", &LoopNest::function},
                      Field{"language", &LoopNest::language},
                      Field{"sizes", &LoopNest::sizes},
                      Field{"arrays", &LoopNest::arrays},
                      Field{"variables", &LoopNest::variables},
                      Field{"parameters", &LoopNest::parameters},
                      Field{"guesses", &LoopNest::inferredDeclarations},
                      Field{"wrappedSource", &LoopNest::wrappedSource},
                      Field{"wrappedHeaders", &LoopNest::wrappedHeaders},
                      Field{"languageFlags", &LoopNest::languageFlags},
                      Field{"headersDigest", &LoopNest::headersHash},
                      Field{"callee", &LoopNest::callee},
                      Field{"lines", &LoopNest::lines},
                      Field{"returnsValue", &LoopNest::returnsValue},
                      Field{"bodyEnd", &LoopNest::bodyEnd},
                      Field{"outerLocals", &LoopNest::outerLocals},
                      Field{"setupParameters", &LoopNest::setupParameters},
                      Field{"driver", &LoopNest::driver},
                      Field{"body", &LoopNest::body},
                      Field{"loopCount", &LoopNest::loopCount},
                      Field{"operationCount", &LoopNest::operationCount},
                      Field{"assumptions", &LoopNest::assumptions}};
  }

  static constexpr auto getFields(const LineRange&) {
    return std::tuple{Field{"first", &LineRange::first}, Field{"last", &LineRange::last}};
  }

  static constexpr auto getFields(const KernelCandidate&) {
    return std::tuple{Field{"kind", &KernelCandidate::kind},
                      Field{"function", &KernelCandidate::function},
                      Field{"lines", &KernelCandidate::lines},
                      Field{"loopDepth", &KernelCandidate::loopDepth},
                      Field{"isTimed", &KernelCandidate::isTimed},
                      Field{"hasListedParts", &KernelCandidate::hasListedParts}};
  }

  static constexpr auto getFields(const ParseResult&) {
    return std::tuple{Field{"nest", &ParseResult::nest},
                      Field{"messages", &ParseResult::diagnostics},
                      Field{"functions", &ParseResult::functions},
                      Field{"headers", &ParseResult::headers},
                      Field{"headerFiles", &ParseResult::headerSignatures},
                      Field{"kernels", &ParseResult::kernels},
                      Field{"selectedKernel", &ParseResult::selectedKernel}};
  }

  // A constant is a number, and anything else a list: ["+", ["counter", 0], 1].
  static Json encode(const Expr& expr) {
    if (expr.kind == Expr::Kind::Constant) return expr.value;
    Json json = Json::array({getEnumName(expr.kind).id});
    if (expr.operands.empty()) json.push_back(expr.value);
    for (const Expr& operand : expr.operands) json.push_back(encode(operand));
    return json;
  }

  void decode(const Json& json, Expr& expr) {
    expr = {};
    if (!json.is_number()) decodeJson(json.at(0), expr.kind, *this);
    if (expr.kind <= Expr::Kind::Data) {
      (json.is_number() ? json : json.at(1)).get_to(expr.value);
      return;
    }
    expr.operands.resize(json.size() - 1);
    for (std::size_t index = 1; index < json.size(); ++index)
      decode(json[index], expr.operands[index - 1]);
  }

  // Operations are nearly all of a response, so members with their initial value are omitted.
  Json encode(const Operation& operation) {
    static const Operation initial;
    Json json = Json::object();
    const auto encodeIfChanged = [&](const auto& field) {
      if (operation.*field.member != initial.*field.member)
        json[std::string(field.key)] = encodeJson(operation.*field.member, *this);
    };
    std::apply([&](const auto&... fields) { (encodeIfChanged(fields), ...); },
               getFields(operation));
    return json;
  }

  void decode(const Json& json, Operation& operation) {
    checkJsonType(json, Json::value_t::object);
    const auto decodeIfPresent = [&](const auto& field) {
      if (json.contains(field.key)) decodeField(json, field, operation, *this);
    };
    std::apply([&](const auto&... fields) { (decodeIfPresent(fields), ...); },
               getFields(operation));
  }

  static Json encode(const SourceRange& range) {
    return {range.line, range.column, range.endLine, range.endColumn};
  }

  static void decode(const Json& json, SourceRange& range) {
    range = {json.at(0).get<int>(), json.at(1).get<int>(), json.at(2).get<int>(),
             json.at(3).get<int>()};
  }

  void decode(const Json& json, Node& node) {
    if (json.contains("trips"))
      decodeJson(json, node.emplace<Loop>(), *this);
    else if (json.contains("condition"))
      decodeJson(json, node.emplace<Branch>(), *this);
    else
      decodeJson(json, node.emplace<Operation>(), *this);
  }
};

} // namespace

RAFTER_DEFINE_JSON_CONVERSIONS(ParseResult, ParseResultSchema)

} // namespace rafter::inline kernel
