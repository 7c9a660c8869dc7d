#pragma once

#include "core/document/document.h"
#include "core/document/results.h"

namespace rafter::inline lesson {

inline constexpr std::size_t maxVariedParameterCount = 5; // of one question

// Splits "n=64:1024:x2; threads=1,2" into its parameters. VariantSpace validates them.
std::vector<ParameterValues> parseParameterRanges(std::string_view text);
std::string formatParameterRanges(const std::vector<ParameterValues>& parameters);

// The names that can be varied for the selected kernel of `scene`: its sizes, and "threads".
std::vector<std::string> listVariableParameters(const Scene& scene, const Results& results);

// Every combination of a question's machines and parameter values, by index.
class VariantSpace {
public:
  // `results` are those of `scene`. A machine id names the scene's machine, one of its overlays or
  // a preset. Throws InputError for an unknown machine or parameter, or invalid values.
  VariantSpace(Scene scene, const Results& results, const VariantRanges& ranges);

  std::uint64_t size() const { return size_; } // 1 if nothing varies
  // A size changes in the selected kernel, and in each other kernel that had the same value.
  Scene buildScene(std::uint64_t index) const;

private:
  struct VariedParameter {
    std::string name;
    std::vector<std::int64_t> values;
    std::vector<int> kernelIds;
  };

  void addMachine(const std::string& id);
  void addParameter(const ParameterValues& range, const Results& results);

  Scene scene_;
  std::vector<Machine> machines_;
  std::vector<VariedParameter> parameters_;
  std::uint64_t size_ = 1;
};

} // namespace rafter::inline lesson
