#include "variate/distributions/fill/walks/ordering.hpp"

#include <bit>

#include <fmt/core.h>

#include "variate/distributions/draw/param_guard.hpp"
#include "variate/distributions/fill/walks/places.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/distributions/primitives/vector_checks.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/label.hpp"
#include "variate/runtime/support/recently_used.hpp"

namespace variate::sampling {
namespace {

using runtime::Argument;

void trace_numbering() {
  const auto numbers = Out<u32>::declare("numbers");
  const Divisor entries("entries");
  const Value<u64> item = global_index();
  if_(item < numbers.size(), [&] { numbers[item] = entries.divide(cast<u32>(item)).remainder; });
}

/// One step of Batcher's bitonic sort, in the form whose comparisons all point one way, so that a
/// row's length need not be a power of two.
void trace_sort_step() {
  const auto scores = InOut<u64>::declare("scores");
  const auto numbers = InOut<u32>::declare("numbers");
  const Divisor entries("entries");
  const auto flip = Value<u32>::declare("flip");
  const Value<u32> item = cast<u32>(global_index());
  const Value<u32> place = entries.divide(item).remainder.named("place");
  const Value<u32> partner = (place ^ flip).named("partner");
  if_(global_index() < scores.size() && partner > place && partner < entries.number(), [&] {
    const Value<u32> other = item + (partner - place);
    const Value<u64> own_score = scores[item];
    const Value<u64> other_score = scores[other];
    if_(other_score > own_score, [&] {
      const Value<u32> own_number = numbers[item];
      const Value<u32> other_number = numbers[other];
      scores[item] = other_score;
      scores[other] = own_score;
      numbers[item] = other_number;
      numbers[other] = own_number;
    });
  });
}

void trace_gather(DType dtype, const Signature& signature) {
  const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
  const auto scores = In<u64>::declare("scores");
  const auto numbers = In<u32>::declare("numbers");
  const auto status = InOut<u32>::declare("status");
  const Places places(signature, {});
  const Divisor window("window_size");
  const auto window_start = Value<u32>::declare("window_start");
  const auto taken = Value<u32>::declare("taken");
  const auto entries = Value<u32>::declare("entries");
  const auto count = Value<u32>::declare("count");
  const auto step = Value<u64>::declare("out_entry_step");

  const Value<u32> item = cast<u32>(global_index());
  if_(item < count, [&] {
    const auto [sample, position] = window.divide(item);
    const Value<u32> row = sample * entries;
    // The marker of a bad parameter is the highest score.
    const Value<bool> is_marked = scores[row] == ~u64{0};
    const Value<bool> is_short = scores[row + taken - 1] == 0;
    out.store(places.locate(sample)[out_mover] + cast<u64>(position) * step,
              mark_if(is_marked || is_short, cast(dtype, numbers[row + window_start + position])));
    report_problems(status, select(is_short, Value<u32>(unsuited), 0));
  });
}

const Kernel& numbering_kernel() {
  static const auto& kernel = *new Kernel(
      runtime::labelled("number_entries", Kernel("number_entries", [] { trace_numbering(); })));
  return kernel;
}

const Kernel& sort_step_kernel() {
  static const auto& kernel =
      *new Kernel(runtime::labelled("sort_step", Kernel("sort_step", [] { trace_sort_step(); })));
  return kernel;
}

Buffer<u32> sort_rows(const Buffer<u64>& scores, u64 entries, const Device& device) {
  Buffer<u32> numbers = device.empty<u32>(scores.size());
  Arguments arguments = {numbers.argument()};
  Divisor::add_arguments(arguments, entries);
  device.launch_with(numbering_kernel(), scores.size(), arguments);

  arguments.insert(arguments.begin(), scores.argument());
  arguments.emplace_back();
  const auto step = [&](u64 flip) {
    arguments.back() = Argument::scalar(static_cast<u32>(flip));
    device.launch_with(sort_step_kernel(), scores.size(), arguments);
  };
  for (u64 block = 2; block <= std::bit_ceil(entries); block *= 2) {
    step(block - 1);
    for (u64 distance = block / 4; distance > 0; distance /= 2) {
      step(distance);
    }
  }
  return numbers;
}

Kernel gather_kernel(DType dtype, const Signature& signature) {
  static auto& kernels = *new RecentlyUsed<std::pair<DType, std::size_t>, Kernel>(32);
  const std::pair name(dtype, signature.rank);
  const std::optional<Kernel> known = kernels.find(name);
  if (known) {
    return *known;
  }
  const std::string label = fmt::format("take_highest {} rank {}", name_of(dtype), signature.rank);
  const Kernel kernel("take_highest", [&] { trace_gather(dtype, signature); });
  return kernels.add(name, runtime::labelled(label, kernel));
}

}  // namespace

void check_enough_entries(const Distribution& distribution, const Layout& layout) {
  const Description& description = distribution.family().description;
  if (description.sample != Sample::ordering) {
    return;
  }
  const Param& weights = distribution.params().front();
  const std::string name = description.name + ": " + description.params.front().name;
  check_each_vector(name, weights, [&](u64 start) {
    // A subnormal counts as 0.
    const u64 count =
        count_above(weights.array(), start, least_positive(DType::f64) * (1 - 0x1p-53));
    if (count < layout.sample_size) {
      throw InputError(fmt::format(
          "has {} above 0, too few to draw {} without replacement; draw fewer, or use discrete",
          count, layout.sample_size));
    }
  });
}

void prepare_ordering(const Device& device, DType dtype, const Layout& layout) {
  device.prepare(numbering_kernel());
  device.prepare(sort_step_kernel());
  device.prepare(gather_kernel(dtype, {.rank = layout.axes.size()}));
}

void write_ordering(const Buffer<u64>& scores, const Layout& box, const FillCall& call) {
  const Buffer<u32> numbers = sort_rows(scores, box.entries, call.device);
  const Signature signature{.rank = box.axes.size()};
  const u64 count = box.count() * box.window_size;
  Arguments arguments = {call.out.argument(), scores.argument(), numbers.argument(), call.status};
  Places::add_arguments(arguments, signature, box);
  Divisor::add_arguments(arguments, box.window_size);
  for (const u64 number : {box.window_start, box.sample_size, box.entries, count}) {
    arguments.push_back(Argument::scalar(static_cast<u32>(number)));
  }
  arguments.push_back(Argument::scalar(box.entry_steps[out_mover]));
  call.device.launch_with(gather_kernel(call.out.dtype(), signature), count, arguments);
}

}  // namespace variate::sampling
