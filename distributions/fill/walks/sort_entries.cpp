#include "variate/distributions/fill/walks/sort_entries.hpp"

#include <bit>
#include <ranges>

#include <fmt/core.h>

#include "variate/distributions/draw/param_guard.hpp"
#include "variate/distributions/fill/walks/places.hpp"
#include "variate/distributions/model/vector_checks.hpp"
#include "variate/runtime/algorithms/algorithms.hpp"

namespace variate::sampling {
namespace {

using runtime::Argument;

constexpr u64 entries_sorted_at_once = u64{1} << 23;

Argument scores_of(const Launch& at) {
  return at.scratch[0];
}

Argument numbers_of(const Launch& at) {
  return at.scratch[1];
}

u64 entries_of(const Launch& at) {
  return at.box.entries;
}

u64 all_entries(const Launch& at) {
  return scores_of(at).size;
}

/// Launches the sampler with the scratch scores as its output, with a full row for each sample.
void score_into_scratch(const Launch& at, const Schedule::Run& run) {
  Layout rows = at.box;
  rows.starts[out_cursor] = 0;
  rows.entry_steps[out_cursor] = 1;
  rows.window_start = 0;
  rows.window_size = rows.entries;
  u64 step = rows.entries;
  for (std::size_t axis = rows.axes.size(); axis-- > 0; step *= rows.axes[axis].size) {
    rows.axes[axis].steps[out_cursor] = step;
  }
  run({at.call, rows, scores_of(at)});
}

Schedule trace_numbering(ArgumentList& arguments) {
  const auto numbers = arguments.declare<Out<u32>>("numbers", numbers_of);
  const Divisor entries(arguments, "entries", entries_of);
  const Value<u64> item = global_index();
  if_(item < numbers.size(), [&] { numbers[item] = entries.divide(cast<u32>(item)).remainder; });
  return {all_entries};
}

/// Launches each pass of the sort. A pass compares entry k with entry k ^ flip.
void each_pass(const Launch& at, const Schedule::Run& run) {
  const auto pass = [&](u64 flip) { run({at.call, at.box, at.out, 0, at.scratch, flip}); };
  for (u64 block = 2; block <= std::bit_ceil(at.box.entries); block *= 2) {
    pass(block - 1);
    for (u64 distance = block / 4; distance > 0; distance /= 2) {
      pass(distance);
    }
  }
}

/// One step of Batcher's bitonic sort, in the form whose comparisons all point one way, so that a
/// row's length need not be a power of two.
Schedule trace_sort_step(ArgumentList& arguments, bool is_stable) {
  const auto scores = arguments.declare<InOut<u64>>("scores", scores_of);
  const auto numbers = arguments.declare<InOut<u32>>("numbers", numbers_of);
  const Divisor entries(arguments, "entries", entries_of);
  const auto flip = arguments.scalar<u32>("flip", [](const Launch& at) { return at.pass; });

  const Value<u32> item = cast<u32>(global_index());
  const Value<u32> place = entries.divide(item).remainder.named("place");
  const Value<u32> partner = (place ^ flip).named("partner");
  if_(global_index() < scores.size() && partner > place && partner < entries.number(), [&] {
    const Value<u32> other = item + (partner - place);
    const Value<u64> own_score = scores[item];
    const Value<u64> other_score = scores[other];
    const Value<u32> own_number = numbers[item];
    const Value<u32> other_number = numbers[other];
    const Value<bool> is_earlier = is_stable && other_number < own_number;
    if_(other_score > own_score || (other_score == own_score && is_earlier), [&] {
      scores[item] = other_score;
      scores[other] = own_score;
      numbers[item] = other_number;
      numbers[other] = own_number;
    });
  });
  return {all_entries, each_pass};
}

/// `sorted` is the scratch buffer of the sorted scores, which have `row_length` for each sample.
Schedule trace_gather(ArgumentList& arguments, DType dtype, std::size_t rank, std::size_t sorted,
                      u64 (*row_length)(const Launch&)) {
  const auto values = [](const Launch& at) { return at.box.count() * at.box.window_size; };
  const AnyArray out =
      arguments.buffer("out", dtype, Access::write, [](const Launch& at) { return at.out; });
  const auto scores = arguments.declare<In<u64>>(
      "scores", [sorted](const Launch& at) { return at.scratch[sorted]; });
  const auto numbers = arguments.declare<In<u32>>("numbers", numbers_of);
  const auto status =
      arguments.declare<InOut<u32>>("status", [](const Launch& at) { return at.call.status; });
  const Places places = declare_places(arguments, {.rank = rank}, {});
  const Divisor window(arguments, "window_size",
                       [](const Launch& at) { return at.box.window_size; });
  const auto window_start =
      arguments.scalar<u32>("window_start", [](const Launch& at) { return at.box.window_start; });
  const auto taken =
      arguments.scalar<u32>("taken", [](const Launch& at) { return at.box.sample_size; });
  const auto entries = arguments.scalar<u32>("entries", row_length);
  const auto count = arguments.scalar<u32>("count", values);
  const auto step = arguments.scalar<u64>(
      "out_entry_step", [](const Launch& at) { return at.box.entry_steps[out_cursor]; });

  const Value<u32> item = cast<u32>(global_index());
  if_(item < count, [&] {
    const auto [sample, position] = window.divide(item);
    const Value<u32> row = sample * entries;
    // The marker of a bad parameter is the highest score.
    const Value<bool> is_marked = scores[row] == ~u64{0};
    const Value<bool> is_short = scores[row + taken - 1] == 0;
    out.store(places.locate(sample)[out_cursor] + cast<u64>(position) * step,
              mark_if(is_marked || is_short, cast(dtype, numbers[row + window_start + position])));
    report_problems(status, select(is_short, Value<u32>(unsuited), 0));
  });
  return {values};
}

/// An entry whose first parameter is 0 is never taken.
void check_enough_entries(const Distribution& distribution, const Layout& layout) {
  const Description& description = distribution.family().description;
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

/// A heap passes over most scores with one comparison, which on a CPU beats the kernels' tiles.
void select_by_heap(u64 rows, u32 entries, u64 taken, std::span<const AnyBuffer> scratch) {
  scratch[0].device().synchronize();
  const auto* scores = reinterpret_cast<const u64*>(scratch[0].host_data());
  auto* numbers = reinterpret_cast<u32*>(scratch[1].host_data());
  auto* highest = reinterpret_cast<u64*>(scratch[2].host_data());
  for (u64 row = 0; row < rows; ++row, scores += entries) {
    const std::span chosen(numbers + row * taken, taken);
    std::ranges::partial_sort_copy(std::views::iota(0U, entries), chosen, [&](u32 a, u32 b) {
      return scores[a] > scores[b] || (scores[a] == scores[b] && a < b);
    });
    highest = std::ranges::transform(chosen, highest, [&](u32 k) { return scores[k]; }).out;
  }
}

void select_highest(const Layout& box, std::span<const AnyBuffer> scratch) {
  if (scratch[0].device().info().kind == DeviceKind::cpu && box.sample_size * 64 <= box.entries) {
    const auto step = [rows = box.count(), entries = box.entries, taken = box.sample_size,
                       buffers = std::array{scratch[0], scratch[1], scratch[2]}] {
      select_by_heap(rows, entries, taken, buffers);
    };
    runtime::Tape* tape = runtime::Tape::current();
    tape != nullptr ? tape->add(step) : step();
    return;
  }
  const Shape taken = {box.count(), box.sample_size};
  select(AnyTensor(scratch[2], taken), AnyTensor(scratch[0], {box.count(), box.entries}),
         {.positions = AnyTensor(scratch[1], taken)});
}

u64 scores_in(const Layout& box) {
  return box.count() * box.entries;
}

void score_in_boxes(Plan& plan) {
  plan.largest_box = [](const Layout& layout) {
    return std::max<u64>(entries_sorted_at_once / layout.entries, 1);
  };
  plan.check = check_enough_entries;
  plan.steps.front().schedule.repeat = score_into_scratch;
}

}  // namespace

void sort_entries(Plan& plan, DType dtype, bool is_stable) {
  score_in_boxes(plan);
  plan.scratch = {{DType::u64, scores_in}, {DType::u32, scores_in}};
  const std::size_t rank = plan.signature.rank;
  plan.steps.push_back(Step::trace({"number_entries"}, "number_entries", trace_numbering));
  plan.steps.push_back(
      Step::trace({"sort_step"}, is_stable ? "sort_step" : "",
                  [&](ArgumentList& arguments) { return trace_sort_step(arguments, is_stable); }));
  plan.steps.push_back(Step::trace({"take_highest"},
                                   fmt::format("take_highest {} rank {}", name_of(dtype), rank),
                                   [&](ArgumentList& arguments) {
                                     return trace_gather(arguments, dtype, rank, 0, entries_of);
                                   }));
}

void select_entries(Plan& plan, DType dtype) {
  score_in_boxes(plan);
  const auto taken = [](const Layout& box) { return box.count() * box.sample_size; };
  plan.scratch = {{DType::u64, scores_in}, {DType::u32, taken}, {DType::u64, taken}};
  plan.algorithm = select_highest;
  plan.steps.push_back(Step::trace({"take_highest"}, "", [&](ArgumentList& arguments) {
    return trace_gather(arguments, dtype, plan.signature.rank, 2,
                        [](const Launch& at) { return at.box.sample_size; });
  }));
}

}  // namespace variate::sampling
