#include "variate/distributions/fill/walks/walk.hpp"

namespace variate::sampling {

using runtime::Argument;

FillLaunch::FillLaunch(const Plan& plan, const FillCall& call, const Argument& out, u64 first)
    : plan_(plan), call_(call), first_(first) {
  add(out);
  add(Argument::scalar(call.key.seed));
  add(Argument::scalar(call.key.stream));
  add(Argument::scalar(first));
  for (const ParamUse& use : plan.uses) {
    add(argument_for(call.distribution.params()[use.param], use.form, call.device));
  }
}

void FillLaunch::run(u64 invocations) const {
  call_.device.launch_with(plan_.kernel, invocations, arguments_);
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
