#include "core/machine/fpga_profile.h"

#include "core/base/built_in_text.h"
#include "core/base/join.h"
#include "core/base/message.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <vector>

namespace rafter::inline machine {
namespace {

constexpr auto allProfileFields = std::to_array<ProfileField>({
    {"global_load", markTranslatable("Global load"), 160},
    {"global_store", markTranslatable("Global store"), 160},
    {"memory_overhead", markTranslatable("Wait from a store to a load"), 4},
    {"local_load", markTranslatable("On-chip load"), 4},
    {"local_store", markTranslatable("On-chip store"), 2},
    {"local_ports", markTranslatable("Ports of an on-chip memory"), 2, 1, 1024},
    {"integer_add", markTranslatable("Integer add"), 1},
    {"integer_multiply", markTranslatable("Integer multiply"), 3},
    {"integer_divide", markTranslatable("Integer divide"), 12},
    {"float_add", markTranslatable("Float add"), 6},
    {"float_multiply", markTranslatable("Float multiply"), 6},
    {"float_divide", markTranslatable("Float divide"), 14},
    {"float_sqrt", markTranslatable("Float square root"), 14},
    {"double_add", markTranslatable("Double add"), 12},
    {"double_multiply", markTranslatable("Double multiply"), 12},
    {"double_divide", markTranslatable("Double divide"), 24},
    {"double_sqrt", markTranslatable("Double square root"), 24},
    {"math_call", markTranslatable("Other math function"), 30},
    {"compare", markTranslatable("Compare"), 1},
    {"select", markTranslatable("Select"), 1},
    {"bitwise", markTranslatable("Bitwise operation"), 1},
    {"convert", markTranslatable("Conversion"), 1},
    {"subloop_ii", markTranslatable("Least II with a subloop"), 2, 1},
});

const ProfileField& findProfileField(const std::string& name) {
  const auto* found = std::ranges::find_if(
      allProfileFields, [&](const ProfileField& field) { return name == field.name; });
  if (found != allProfileFields.end()) return *found;
  std::vector<const char*> names;
  names.reserve(allProfileFields.size());
  for (const ProfileField& field : allProfileFields) names.push_back(field.name);
  throw InputError(
      translateMessage("hardware.unknown-fpga-field", {{"name", name}}),
      translateMessage("hardware.unknown-fpga-field-hint", {{"names", join(names, ", ")}}));
}

ProfileValue readProfileValue(const ProfileField& field, const Json& entry) {
  const Json number = entry.is_object() ? entry.value("value", Json()) : entry;
  const double value = number.is_number() ? number.get<double>() : -1;
  if (value < field.minValue || value > field.maxValue || value != std::floor(value))
    throw InputError(
        translateMessage("hardware.fpga-field-range",
                         {{"name", field.name},
                          {"min", field.minValue},
                          {"max", field.maxValue},
                          {"value", std::format("{:.40}", serializeJson(number, -1))}}));
  const Json origin = entry.is_object() ? entry.value("origin", Json()) : Json();
  return {static_cast<int>(value), origin.is_string() ? origin.get<std::string>() : "edited"};
}

} // namespace

int FpgaProfile::operator[](const std::string& name) const {
  const ProfileField& field = findProfileField(name);
  const auto found = values.find(name);
  return found == values.end() ? field.defaultValue
                               : std::clamp(found->second.value, field.minValue, field.maxValue);
}

std::span<const ProfileField> getProfileFields() {
  return allProfileFields;
}

void to_json(Json& json, const FpgaProfile& profile) {
  json = Json::object();
  for (const auto& [name, entry] : profile.values)
    json[name] = {{"value", entry.value}, {"origin", entry.origin}};
}

void from_json(const Json& json, FpgaProfile& profile) {
  constexpr std::string_view example = R"({"float_add": 4})";
  if (!json.is_object())
    throw InputError(translateMessage("hardware.fpga-not-object", {{"example", example}}));
  for (const ProfileField& field : allProfileFields)
    profile.values[field.name] = {field.defaultValue, "assumed"};
  for (const auto& item : json.items())
    profile.values[item.key()] = readProfileValue(findProfileField(item.key()), item.value());
}

} // namespace rafter::inline machine
