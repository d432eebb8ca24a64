#include "variate/distributions/fill/walk.hpp"

namespace variate::sampling {

using runtime::Argument;

FillLaunch::FillLaunch(const Kernel& kernel, const Device& device, const Argument& out, Key key,
                       const FillOptions& options)
    : kernel_(kernel), device_(device), key_(key), options_(options) {
  add(out);
  add(Argument::scalar(key.seed));
  add(Argument::scalar(key.stream));
  add(Argument::scalar(options.first));
}

void FillLaunch::run(u64 invocations) const {
  device_.launch_with(kernel_, invocations, std::span(arguments_).first(count_));
}

const Walk& walk_for(const Engine& engine) {
  switch (engine.kind) {
    case Engine::Kind::counter: return tile_walk;
    case Engine::Kind::sequential: return run_walk;
    case Engine::Kind::workgroup: return mtgp32_walk;
    default: return sobol_walk;
  }
}

}  // namespace variate::sampling
