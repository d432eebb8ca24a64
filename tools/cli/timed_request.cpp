#include "tools/cli/timed_request.hpp"

#include <fmt/core.h>

#include "variate/distributions/model/broadcast.hpp"

namespace variate::cli {
namespace {

u64 default_bytes(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::gpu: return u64{1} << 30;
    case DeviceKind::cpu: return u64{1} << 28;
    default: return u64{1} << 14;
  }
}

/// A new first axis before the parameters' own, as long as makes the usual amount of work.
Shape default_size(const Request& request, DeviceKind kind) {
  const Distribution& distribution = request.distribution;
  const Sample sample = distribution.family().description.sample;
  const Shape batch = batch_shape(distribution);
  u64 entries = sample == Sample::scalar ? 1 : vector_length(distribution);
  if (std::ranges::count(distribution.family().description.params, 2, &ParamInfo::rank) > 0) {
    entries *= entries;
  }
  const u64 work = std::max<u64>(element_count(batch), 1) * entries * size_of(request.dtype);
  Shape size = {std::max<u64>(default_bytes(kind) / work, 1)};
  for (const u64 length : batch) {
    size.push_back(length);
  }
  if (sample == Sample::ordering) {
    size.push_back(1);
  }
  return size;
}

}  // namespace

TimedRequest make_timed_request(const Arguments& arguments) {
  Request request = make_request(arguments);
  if (request.count == 0) {
    throw InputError("a fill of no values has no speed; give a --size of 1 or more");
  }
  const Device device = open_device(request);
  if (!arguments.size) {
    set_extent(request, default_size(request, device.info().kind),
               request.options.first / request.options.dimensions);
  }
  return {request, AnyTensor(device.empty(request.dtype, request.count), request.shape)};
}

std::string tuning_text(const Tuning& tuning) {
  return fmt::format("--line-size {} --values-per-thread {} --unroll {} --workgroup-size {}",
                     tuning.line_size, tuning.values_per_thread, tuning.unroll,
                     tuning.workgroup_size);
}

}  // namespace variate::cli
