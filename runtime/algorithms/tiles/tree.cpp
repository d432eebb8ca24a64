#include "variate/runtime/algorithms/tiles/tree.hpp"

#include "variate/ir/front/front.hpp"

namespace variate::runtime {
namespace {

using ir::Combine;
using ir::Values;

Values total_of(std::span<const Values> items, const Combine& combine) {
  return ir::combine_in_pairs({items.begin(), items.end()}, combine);
}

std::span<const Values> line_of(const TileShape& shape, const std::vector<Values>& elements,
                                int turn) {
  return std::span(elements).subspan(static_cast<std::size_t>(turn) * shape.line, shape.line);
}

Values from_partner(const TileShape& shape, const Values& values, int distance) {
  return ir::shuffle(shape.lanes(), values, local_index() ^ distance, SourceLine::here());
}

/// Appends the prefix of each of a power of two items.
void sweep_down(const Values& carry, std::span<const Values> items, const Combine& combine,
                std::vector<Values>& prefixes) {
  if (items.size() == 1) {
    prefixes.push_back(carry);
    return;
  }
  const std::span left = items.first(items.size() / 2);
  sweep_down(carry, left, combine, prefixes);
  sweep_down(combine(carry, total_of(left, combine)), items.last(left.size()), combine, prefixes);
}

}  // namespace

Values reduce_tile(const TileShape& shape, const std::vector<Values>& elements,
                   const Combine& combine) {
  std::vector<Values> turns(shape.turns);
  for (int turn = 0; turn < shape.turns; ++turn) {
    turns[turn] = total_of(line_of(shape, elements, turn), combine);
  }
  // Two lanes trade so that each is left with one of two turns. That halves the turns at each step,
  // where reducing them one by one would shuffle them all. The lane's low bits then name its turn.
  int traded = 1;
  for (; traded < shape.lanes() && turns.size() > 1; traded *= 2) {
    const Value<bool> is_later = (local_index() & traded) != 0;
    std::vector<Values> halved(turns.size() / 2);
    for (std::size_t k = 0; k < halved.size(); ++k) {
      const Values& even = turns[2 * k];
      const Values& odd = turns[2 * k + 1];
      const Values received = from_partner(shape, ir::choose(is_later, even, odd), traded);
      halved[k] =
          combine(ir::choose(is_later, received, even), ir::choose(is_later, odd, received));
    }
    turns = std::move(halved);
  }
  for (Values& values : turns) {
    const auto exchange = [&](int from, int end) {
      for (int distance = from; distance < end; distance *= 2) {
        values = ir::combine_with_partner(values, from_partner(shape, values, distance), distance,
                                          combine);
      }
    };
    exchange(traded, shape.lanes());
    exchange(1, traded);
  }
  const Values total = total_of(turns, combine);
  return shape.team > shape.lanes() ? ir::reduce_subgroup_totals(total, combine, SourceLine::here())
                                    : total;
}

TileScan::TileScan(const TileShape& shape, std::vector<Values> elements, Combine combine)
    : shape_(shape),
      elements_(std::move(elements)),
      combine_(std::move(combine)),
      siblings_(shape.turns) {
  for (int turn = 0; turn < shape.turns; ++turn) {
    Values total = total_of(line_of(shape, elements_, turn), combine_);
    for (int distance = 1; distance < shape.lanes(); distance *= 2) {
      siblings_[turn].push_back(from_partner(shape, total, distance));
      total = ir::combine_with_partner(total, siblings_[turn].back(), distance, combine_);
    }
    turn_totals_.push_back(total);
  }
  subgroup_totals_ = {total_of(turn_totals_, combine_)};
  if (const u32 count = shape.team / shape.lanes(); count > 1) {
    const ir::SharedValues shared(subgroup_totals_[0], count, SourceLine::here());
    if_(local_index() % shape.lanes() == 0,
        [&] { shared.store(local_index() / shape.lanes(), subgroup_totals_[0]); });
    barrier();
    subgroup_totals_.resize(count);
    for (u32 subgroup = 0; subgroup < count; ++subgroup) {
      subgroup_totals_[subgroup] = shared.load(subgroup);
    }
    barrier();
  }
  total_ = total_of(subgroup_totals_, combine_);
}

std::vector<Values> TileScan::prefixes(const Values& carry) const {
  std::vector<Values> of_subgroups;
  sweep_down(carry, subgroup_totals_, combine_, of_subgroups);
  Values own = carry;
  for (u32 subgroup = 1; subgroup < of_subgroups.size(); ++subgroup) {
    own = ir::choose(local_index() / shape_.lanes() == subgroup, of_subgroups[subgroup], own);
  }
  std::vector<Values> of_turns;
  sweep_down(own, turn_totals_, combine_, of_turns);
  std::vector<Values> all;
  for (int turn = 0; turn < shape_.turns; ++turn) {
    Values prefix = of_turns[turn];
    for (std::size_t bit = siblings_[turn].size(); bit-- > 0;) {
      prefix = ir::choose((local_index() & (1U << bit)) != 0,
                          combine_(prefix, siblings_[turn][bit]), prefix);
    }
    sweep_down(prefix, line_of(shape_, elements_, turn), combine_, all);
  }
  return all;
}

Value<u32> sum_before(Value<u32> count) {
  const TileScan scan({workgroup_size()}, {{count.any()}}, Reduction::sum().combine());
  return Value<u32>(scan.prefixes({Value<u32>(0).any()})[0][0]);
}

}  // namespace variate::runtime
