#include "core/document/measurement_json.h"

#include "core/base/join.h"
#include "core/base/json_codec.h"
#include "core/base/message.h"
#include "core/document/compiled_code_json.h"
#include "core/document/stored_message.h"

#include <algorithm>
#include <array>
#include <format>

namespace rafter::inline document {
namespace {

struct MeasurementSchema : JsonSchema {
  static constexpr auto getFields(const RunSettings&) {
    return std::tuple{Field{"compiler", &RunSettings::compiler},
                      Field{"flags", &RunSettings::flags}, Field{"device", &RunSettings::device}};
  }

  static constexpr auto getFields(const RoofCheck&) {
    return std::tuple{
        Field{"level", &RoofCheck::level}.omitDefault(),
        Field{"roof", &RoofCheck::roofRate}.required().inRange(1e-15, 1e30),
        Field{"measured", &RoofCheck::measuredRate}.required().inRange(1e-15, 1e30),
        Field{"degraded", &RoofCheck::isDegraded},
        Field{"expected_seconds", &RoofCheck::expectedSeconds}.omitDefault().inRange(1e-15, 1e30)};
  }

  static constexpr auto getFields(const Measurement&) {
    return std::tuple{
        Field{"settings", &Measurement::settings},
        Field{"sizes", &Measurement::sizes},
        Field{"code", &Measurement::codeHash},
        Field{"headers", &Measurement::headersHash}.omitDefault(),
        Field{"machine", &Measurement::machineFingerprint},
        Field{"threads", &Measurement::threads},
        Field{"seconds", &Measurement::seconds},
        Field{"spread", &Measurement::spread},
        Field{"flops", &Measurement::flops},
        Field{"iterations", &Measurement::iterations},
        Field{"flops_counted", &Measurement::workOrigin}.omitDefault(),
        Field{"precision", &Measurement::precision}.onlyIf(isNumberFormat),
        Field{"unit", &Measurement::unit}.omitDefault(),
        Field{"bytes", &Measurement::bytes},
        Field{"vectorised", &Measurement::vectorized},
        Field{"compiled", &Measurement::compiledCode}.omitDefault(),
        Field{"counters", &Measurement::counterTraffic}.omitDefault(),
        Field{"expected_seconds", &Measurement::expectedSeconds},
        Field{"expected_ceiling", &Measurement::expectedCeiling},
        Field{"expected_explanation", &Measurement::expectedExplanation}.omitDefault(),
        Field{"roof_check", &Measurement::roofCheck}.omitDefault(),
        Field{"notes", &Measurement::notes},
        Field{"of_sweep", &Measurement::isSweepPoint}};
  }

  static Json encode(const Message& message) { return encodeStoredMessage(message); }
  static void decode(const Json& json, Message& message) { message = decodeStoredMessage(json); }

  static Json encode(WorkOrigin origin) { return origin == WorkOrigin::Instrumentation; }

  static void decode(const Json& isCounted, WorkOrigin& origin) {
    checkJsonType(isCounted, Json::value_t::boolean);
    origin = isCounted.get<bool>() ? WorkOrigin::Instrumentation : WorkOrigin::Unknown;
  }

  static void validate(const Measurement& measurement) {
    const auto isAmount = [](double value) {
      return value == 0 || (value >= 1e-15 && value < 1e30);
    };
    const std::array amounts{measurement.seconds, measurement.spread, measurement.flops,
                             measurement.iterations, measurement.expectedSeconds.value_or(0)};
    if (measurement.seconds == 0 || measurement.threads < 1 ||
        !std::ranges::all_of(amounts, isAmount) ||
        !std::ranges::all_of(measurement.bytes.values, isAmount))
      throw InputError(translateMessage("document.invalid-measurement",
                                        {{"seconds", std::format("{}", measurement.seconds)},
                                         {"threads", measurement.threads},
                                         {"flops", std::format("{}", measurement.flops)},
                                         {"bytes", join(measurement.bytes.values, ", ")}}));
  }
};

} // namespace

RAFTER_DEFINE_JSON_CONVERSIONS(RunSettings, MeasurementSchema)
RAFTER_DEFINE_JSON_CONVERSIONS(Measurement, MeasurementSchema)

} // namespace rafter::inline document
