#include "variate/distributions/fill/fill.hpp"

#include <memory_resource>

#include <fmt/core.h>

#include "variate/distributions/draw/param_guard.hpp"
#include "variate/distributions/engines/traversal.hpp"
#include "variate/distributions/fill/plan/extent.hpp"
#include "variate/distributions/fill/plan/overlap.hpp"
#include "variate/distributions/fill/plan/reserved_scratch.hpp"
#include "variate/distributions/fill/planner.hpp"
#include "variate/distributions/model/broadcast.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/algorithms/walks/overlap.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate {
namespace {

using sampling::Layout;
using sampling::Plan;

/// Checks a distribution, and holds the one that it resolves to, whose kernel runs.
class Checked {
 public:
  Checked(const Distribution& distribution, DType dtype) : given_(distribution) {
    distribution.check(dtype);
    resolved_ = distribution.resolved();
    if (resolved_) {
      resolved_->check(dtype);
    }
  }

  const Distribution& operator*() const { return resolved_ ? *resolved_ : given_; }

 private:
  const Distribution& given_;
  std::optional<Distribution> resolved_;
};

void check_device(std::string_view what, const AnyBuffer& buffer, const Device& device) {
  if (buffer.device() != device) {
    throw InputError(fmt::format("{} is on {}, but the output on {}; put both on one device", what,
                                 buffer.device().info().name, device.info().name));
  }
}

void check_devices(const Device& device, const Distribution& distribution, const DeviceKeys* keys,
                   const FillOptions& options) {
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    if (const Param& param = distribution.params()[k]; param.is_tensor()) {
      check_device(distribution.family().description.params[k].name, param.tensor().buffer(),
                   device);
    }
  }
  if (keys != nullptr) {
    check_device("the key", keys->words(), device);
  }
  if (options.log_prob) {
    check_device("log_prob", options.log_prob->buffer(), device);
  }
  if (options.status) {
    check_device("the status", *options.status, device);
  }
}

Layout layout_of(const AnyTensor& out, const Distribution& distribution, const DeviceKeys* keys,
                 const FillOptions& options) {
  sampling::check_apart(out, distribution, keys, options);
  return sampling::make_layout({out.shape(), out.strides(), out.origin()}, distribution,
                               keys == nullptr ? nullptr : &keys->shape(), options);
}

void check_extent(const Plan& plan, const Layout& layout, const Distribution& distribution,
                  const FillOptions& options) {
  sampling::check_engine_limits(layout, plan.element_bits, options);
  if (plan.check != nullptr) {
    plan.check(distribution, layout);
  }
}

runtime::Argument status_for(const Plan& plan, const AnyBuffer& out, const FillOptions& options) {
  const runtime::Backend* backend = out.argument().owner;
  if (options.status) {
    runtime::Argument first_word = options.status->argument();
    first_word.size = std::min<u64>(first_word.size, 1);
    return first_word;
  }
  return plan.bad_element ? backend->error_flags().argument(*plan.bad_element)
                          : runtime::Argument{.dtype = DType::u32, .owner = backend};
}

/// A synchronous device has already run the kernels, so a bad parameter can be reported at once.
void poll_errors(const Plan& plan, const AnyBuffer& out) {
  if (plan.bad_element) {
    out.argument().owner->error_flags().poll();
  }
}

/// The elements of a contiguous output.
runtime::Argument flat_part(const AnyTensor& out) {
  runtime::Argument part = out.buffer().argument();
  part.offset += out.origin() * size_of(part.dtype);
  part.size = element_count(out.shape());
  return part;
}

void fill_with(const AnyTensor& out, const Distribution& given, Key key, const DeviceKeys* keys,
               const FillOptions& options) {
  const Checked distribution(given, out.dtype());
  const Device device = out.buffer().device();
  check_devices(device, *distribution, keys, options);
  Layout layout = layout_of(out, *distribution, keys, options);
  const auto plan = sampling::find_tuned_plan(*distribution, out.dtype(), device, layout, options);
  sampling::check_engine_key(*options.engine, keys == nullptr ? &key : nullptr);
  check_extent(*plan, layout, *distribution, options);
  const runtime::Argument status = status_for(*plan, out.buffer(), options);
  plan->run(layout, {device, out.buffer(), *distribution, key, keys, options, status});
  poll_errors(*plan, out.buffer());
}

std::shared_ptr<const Plan> usual_plan(const Distribution& given, DType dtype, DeviceKind device,
                                       const FillOptions& options) {
  const Checked distribution(given, dtype);
  Shape size = batch_shape(*distribution);
  if (size.empty()) {
    size.push_back(point_width(*distribution).value_or(1));
  }
  const bool is_ordering = given.family().description.sample == Sample::ordering;
  const Shape shape = output_shape(*distribution, is_ordering ? std::nullopt : std::optional(size));
  const FillOptions whole{.engine = options.engine, .math = options.math, .tuning = options.tuning};
  const Layout layout =
      sampling::make_layout({shape, row_major(shape)}, *distribution, nullptr, whole);
  return sampling::find_plan(*distribution, dtype, device, layout, whole);
}

}  // namespace

void fill(const AnyTensor& out, const Distribution& distribution, Key key,
          const FillOptions& options) {
  fill_with(out, distribution, key, nullptr, options);
}

void fill(const AnyTensor& out, const Distribution& distribution, const DeviceKeys& keys,
          const FillOptions& options) {
  fill_with(out, distribution, {}, &keys, options);
}

void check_status(const Buffer<u32>& status, const Distribution& distribution) {
  const Buffer<u32> word = status.slice(0, 1);
  if (const u32 problems = word.read().front(); problems != 0) {
    word.write(std::array{0U});  // With no kernel, which a bundle might lack.
    throw InputError(sampling::describe_problems(problems, distribution.family()));
  }
}

PreparedFill::PreparedFill(const AnyTensor& out, const Distribution& distribution,
                           const FillOptions& options)
    : PreparedFill(out, distribution, nullptr, options) {}

PreparedFill::PreparedFill(const AnyTensor& out, const Distribution& distribution,
                           const DeviceKeys& keys, const FillOptions& options)
    : PreparedFill(out, distribution, &keys, options) {}

PreparedFill::PreparedFill(const AnyTensor& out, const Distribution& distribution,
                           const DeviceKeys* keys, const FillOptions& options)
    : distribution_(*Checked(distribution, out.dtype())),
      options_(options),
      device_(out.buffer().device()),
      dtype_(out.dtype()),
      shape_(out.shape()),
      strides_(out.strides()),
      keys_shape_(keys == nullptr ? std::nullopt : std::optional(keys->shape())) {
  check_devices(device_, distribution_, keys, options);
  const Layout layout = layout_of(out, distribution_, keys, options);
  plan_ = sampling::find_tuned_plan(distribution_, dtype_, device_, layout, options);
  if (keys != nullptr) {
    sampling::check_engine_key(*options.engine, nullptr);
  }
  check_extent(*plan_, layout, distribution_, options);
  const runtime::Argument status = status_for(*plan_, out.buffer(), options);
  plan_->prepare(layout, {device_, out.buffer(), distribution_, {}, keys, options, status});
  if (!plan_->scratch.empty()) {
    scratch_ =
        std::make_shared<sampling::ReservedScratch>(plan_->allocate_scratch(layout, device_));
  }
  if (keys != nullptr) {
    keys->advance(0);
  }
  if (const sampling::Step& step = plan_->steps.front();
      plan_->signature.pattern == sampling::Pattern::flat && step.schedule.repeat == nullptr &&
      !options.status && layout.count() > 0 && layout.count() <= runtime::largest_box) {
    const ir::DefaultFloatMode float_mode;
    const sampling::FillCall call{device_, out.buffer(), distribution_, {}, keys, options_, status};
    const sampling::Launch at{call, layout, flat_part(out), layout.starts[sampling::index_cursor]};
    const std::span arguments = step.arguments.bind(at);
    flat_ = {step.schedule.invocations(at),
             sampling::misalignment(at.out),
             {arguments.begin(), arguments.end()}};
  }
}

void PreparedFill::launch(const AnyTensor& out, Key key) const {
  check_match(out, nullptr);
  sampling::check_engine_key(*options_.engine, &key);
  if (!try_flat_launch(out, key)) {
    run(out, key, nullptr);
  }
}

bool PreparedFill::try_flat_launch(const AnyTensor& out, Key key) const {
  const runtime::Argument part = flat_part(out);
  if (!flat_ || sampling::misalignment(part) != flat_->misalignment ||
      part.memory->reach(part.offset) < part.size * size_of(dtype_)) {
    return false;
  }
  // A Skeleton declares these three first.
  std::array<std::byte, 32 * sizeof(runtime::Argument)> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<runtime::Argument> arguments(flat_->arguments.begin(), flat_->arguments.end(),
                                                &memory);
  arguments[0] = part;
  arguments[1].bits = key.seed;
  arguments[2].bits = key.stream;
  device_.launch_with(plan_->kernel(), flat_->invocations, arguments);
  return true;
}

void PreparedFill::launch(const AnyTensor& out, const DeviceKeys& keys) const {
  check_match(out, &keys);
  check_device("the key", keys.words(), device_);
  run(out, {}, &keys);
}

void PreparedFill::run(const AnyTensor& out, Key key, const DeviceKeys* keys) const {
  Layout layout = layout_of(out, distribution_, keys, options_);
  std::optional<sampling::OwnScratch> scratch = scratch_ ? scratch_->take(device_) : std::nullopt;
  if (scratch_ && !scratch) {
    scratch = plan_->allocate_scratch(layout, device_);
  }
  const runtime::Argument status = status_for(*plan_, out.buffer(), options_);
  plan_->run(layout, {device_, out.buffer(), distribution_, key, keys, options_, status},
             scratch ? &*scratch : nullptr);
  if (scratch) {
    scratch_->put_back(device_, *std::move(scratch));
  }
  poll_errors(*plan_, out.buffer());
}

const Kernel& PreparedFill::kernel() const {
  return plan_->kernel();
}

Tuning PreparedFill::tuning() const {
  return plan_->tuning;
}

bool PreparedFill::matches(const AnyTensor& out) const {
  return out.buffer().argument().owner == &runtime::backend_of(device_) && out.dtype() == dtype_ &&
         runtime::lies_as(out, shape_, strides_);
}

void PreparedFill::check_match(const AnyTensor& out, const DeviceKeys* keys) const {
  if (!matches(out)) {
    throw InputError(
        fmt::format("this fill was prepared for {} {} on {}, with its strides; prepare another",
                    shape_text(shape_), dtype_text(dtype_), device_.info().name));
  }
  if (keys == nullptr ? keys_shape_.has_value() : keys_shape_ != keys->shape()) {
    throw InputError(fmt::format(
        "this fill was prepared for {}; prepare another",
        keys_shape_ ? "device keys of shape " + shape_text(*keys_shape_) : "a key from the host"));
  }
}

void check_fill(const Distribution& distribution, DType dtype, const Shape& shape, Key key,
                const FillOptions& options, const Shape& key_shape) {
  const Checked checked(distribution, dtype);
  const Layout layout = sampling::make_layout({shape, row_major(shape)}, *checked,
                                              key_shape.empty() ? nullptr : &key_shape, options);
  const auto plan = sampling::find_plan(*checked, dtype, DeviceKind::interpreter, layout, options);
  sampling::check_engine_key(*options.engine, &key);
  check_extent(*plan, layout, *checked, options);
}

Kernel fill_kernel(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options) {
  return usual_plan(distribution, dtype, device, options)->kernel();
}

Tuning fill_tuning(const Distribution& distribution, DType dtype, DeviceKind device,
                   const FillOptions& options) {
  return usual_plan(distribution, dtype, device, options)->tuning;
}

}  // namespace variate
