#include "variate/distributions/recorded_fill.hpp"

#include <algorithm>

#include "variate/codegen/names.hpp"
#include "variate/distributions/broadcast.hpp"
#include "variate/distributions/fill/line_sampler.hpp"

namespace variate::sampling {
namespace {

using runtime::Json;

/// out, seed, stream and first.
constexpr std::size_t skeleton_parameters = 4;

/// Those that web/launch.js can make. Any other stays as it was exported.
const char* name_of(ParamForm::Kind form) {
  switch (form) {
    case ParamForm::Kind::nearest: return "nearest";
    case ParamForm::Kind::rest: return "rest";
    case ParamForm::Kind::ceiling: return "ceiling";
    case ParamForm::Kind::fraction: return "fraction";
    default: return nullptr;
  }
}

std::optional<runtime::Derivation> derivation_of(const ParamInfo& info, ParamForm form) {
  if (name_of(form.kind) == nullptr) {
    return std::nullopt;
  }
  const Range& range = info.range;
  return runtime::Derivation{codegen::to_identifier(info.name), name_of(form.kind),
                             Json::object({{"text", range.text},
                                           {"low", range.low},
                                           {"high", range.high},
                                           {"excludes_low", range.excludes_low},
                                           {"is_whole", range.kind == Range::Kind::whole}})};
}

}  // namespace

std::vector<runtime::RecordedLaunch> record_fill(const FillSpec& fill, DeviceKind device) {
  const auto work = [&](const Device& stand_in) {
    const AnyTensor out(stand_in.empty(fill.dtype, element_count(fill.shape)), fill.shape);
    variate::fill(out, fill.distribution, fill.key, fill.options);
  };
  std::vector<runtime::RecordedLaunch> launches = runtime::record(device, work).launches;
  if (launches.empty()) {
    throw InputError("an empty fill has no kernel; give it a size of 1 or more");
  }
  return launches;
}

bool stands_alone(const std::vector<runtime::RecordedLaunch>& launches) {
  const auto is_written = [](const ir::Parameter& parameter) {
    return parameter.is_buffer() && parameter.access != Access::read;
  };
  return launches.size() == 1 &&
         std::ranges::count_if(launches[0].kernel.program().parameters, is_written) == 1;
}

runtime::Exported describe_launch(const FillSpec& fill, DeviceKind device,
                                  const runtime::RecordedLaunch& launch) {
  runtime::Exported exported{launch.kernel, launch};
  const Distribution distribution = fill.distribution.resolved().value_or(fill.distribution);
  const Description& description = distribution.family().description;
  const bool is_flat = description.sample == Sample::scalar && batch_shape(distribution).empty() &&
                       fill.options.shard.shape.empty();
  if (!is_flat || fill.options.engine->kind != Engine::Kind::counter) {
    return exported;
  }
  const Tuning tuning = fill_tuning(distribution, fill.dtype, device, fill.options);
  exported.tile = static_cast<u64>(tuning.workgroup_size) * tuning.values_per_thread;
  exported.derivations.resize(skeleton_parameters);
  const LineSampler sampler(distribution, fill.dtype, *fill.options.engine);
  for (const ParamUse& use : sampler.uses()) {
    exported.derivations.push_back(derivation_of(description.params[use.param], use.form));
  }
  return exported;
}

}  // namespace variate::sampling
