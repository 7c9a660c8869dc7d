#pragma once

#include "core/machine/presets.h"
#include "core/workspace/evaluate.h"

namespace rafter::test {

inline Results evaluateTestScene(const Scene& scene) {
  static Parser parser;
  return evaluateScene(scene, parser);
}

inline Kernel makeKernelAtIntensity(double intensity) {
  NumericKernel numbers;
  numbers.intensity[MemoryLevel::Dram] = intensity;
  return {.name = "K", .definition = numbers};
}

// 5 flop; 20 B read and 4 B stored; 12 B at DRAM.
inline Kernel makeFloatStencil() {
  Kernel kernel = *makeGalleryKernel("five_point");
  kernel.sizes = {{"rows", 20000}, {"cols", 6000}};
  kernel.options.method = TrafficMethod::Model;
  return kernel;
}

inline Scene makeSceneOnMachine(std::string_view machine, const std::vector<Kernel>& kernels) {
  Scene scene{.machine = preset(machine).value()};
  for (const Kernel& kernel : kernels) scene.addKernel(kernel);
  return scene;
}

} // namespace rafter::test
