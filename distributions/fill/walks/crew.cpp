#include "variate/distributions/fill/walks/crew.hpp"

#include "variate/distributions/fill/plan/specialize.hpp"
#include "variate/distributions/fill/walks/places.hpp"

namespace variate::sampling {
namespace {

constexpr u32 most_words = 8;
/// Meetings take turns in two sets of cells. No workgroup can be two ahead of another.
constexpr u32 cells_of_part = 2 * most_words;

/// So do sums, whose cells come after those.
constexpr u32 cells_for_sums = 2 * crew_workgroup_size;

}  // namespace

ScratchBuffer Crew::board(int multiprocessors) {
  const auto size = [=](const Layout& box) {
    return 1 + box.count() * (1 + crew_size(box, multiprocessors) * cells_of_part + cells_for_sums);
  };
  return {DType::u64, size, true};
}

Crew::Crew(ArgumentList& arguments, int multiprocessors)
    : cells_(
          arguments.declare<InOut<u64>>("board", [](const Launch& at) { return at.scratch[0]; })) {
  const auto size = [=](const Launch& at) { return crew_size(at.box, multiprocessors); };
  const Divisor divisor(arguments, "crew_size", size);
  const auto all = arguments.scalar<u32>(
      "workgroups", [=](const Launch& at) { return at.box.count() * size(at); });
  const Divisor::Parts place = divisor.divide(count_in(0, all));
  size_ = divisor.number();
  sample_ = place.quotient.named("sample");
  part_ = place.remainder.named("part");
}

Value<u32> Crew::count_in(Value<u64> counter, Value<u32> end) const {
  const Shared<u32> count("count", 1);
  if_(local_index() == 0, [&] {
    const Value<u32> before = cast<u32>(cells_[counter].atomic(Atomic::add, 1));
    if_(before == end - 1, [&] { cells_[counter].atomic(Atomic::exchange, 0); });
    count[0] = before;
  });
  barrier();
  return count[0];
}

Value<u64> Crew::counter() const {
  return cast<u64>(1 + sample_ * (1 + size_ * cells_of_part + cells_for_sums));
}

ir::Values Crew::reduce(const ir::Values& values, const ir::Combine& combine) const {
  meetings_ += 1;
  const Value<u32> meeting = meetings_;
  const auto cell = [&](Value<u32> part, u32 word) {
    if (word >= most_words) {
      throw InputError("a team can reduce at most 8 words at once; reduce them in parts");
    }
    return cells_[counter() + cast<u64>(1 + (meeting % 2 * most_words + word) * size_ + part)];
  };
  if_(local_index() == 0, [&] {
    u32 count = 0;
    ir::map_words(values, [&](Value<u32> word) {
      cell(part_, count++).atomic(Atomic::exchange, join_halves(word, meeting));
      return word;
    });
  });

  const Value<bool> reads = local_index() < size_;
  const ir::Locals found(values);
  Var<bool> is_waiting(reads, "is_waiting");
  while_([&] { return is_waiting.read(); },
         [&] {
           u32 count = 0;
           Value<bool> is_missing = false;
           found.write(ir::map_words(values, [&](Value<u32> /*own*/) {
             const Value<u64> seen = cell(local_index(), count++).atomic(Atomic::bit_or, 0);
             is_missing = is_missing || high_half(seen) != meeting;
             return low_half(seen);
           }));
           is_waiting = is_missing;
         });

  // The operation has no identity, so a last value says whether the others count.
  ir::Values flagged = found.read();
  flagged.push_back(reads.any());
  const auto combine_flagged = [&](ir::Values a, ir::Values b) {
    const AnyValue a_counts = a.back();
    const Value<bool> b_counts(b.back());
    a.pop_back();
    b.pop_back();
    ir::Values both = ir::choose(b_counts, combine(a, b), a);
    both.push_back(a_counts);
    return both;
  };
  ir::Values total = ir::reduce_workgroup(flagged, combine_flagged, SourceLine::here());
  total.pop_back();
  return total;
}

/// A cell only grows. Its low byte counts the workgroups that have added to it.
Value<u64> Crew::sum_each(Value<u64> number) const {
  const Value<u32> place = size_ * cells_of_part + sums_ % 2 * workgroup_size() + local_index();
  const auto cell = cells_[counter() + cast<u64>(1 + place)];
  const Value<u64> own = (number << 8) + 1;
  const Value<u64> before = next_cell_;
  Var<u64> seen(cell.atomic(Atomic::add, own) + own, "seen");
  while_([&] { return (low_half(seen - before) & 0xff) != size_; },
         [&] { seen = cell.atomic(Atomic::bit_or, 0); });
  sums_ += 1;
  next_cell_ = other_cell_;
  other_cell_ = seen;
  return (seen - before) >> 8;
}

void Crew::disband() const {
  if_(count_in(counter(), size_) == size_ - 1, [&] {
    const Value<u32> used =
        size_ * cells_of_part + select(sums_ > 0, Value<u32>(cells_for_sums), 0);
    for_<u32>(local_index(), used, workgroup_size(), [&](Value<u32> cell) {
      cells_[counter() + cast<u64>(1 + cell)].atomic(Atomic::exchange, 0);
    });
  });
}

}  // namespace variate::sampling
