#include "variate/distributions/samplers/vector/tokens/gaps.hpp"

#include "variate/distributions/params/float_limits.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {
namespace {

/// Only a crew's device surely has the shared memory for 16 chunks in a large workgroup.
u32 most_chunks(const Row& row) {
  return row.team_size().comptime() > 128U ? 8 : 16;
}

/// Gaps below this count as 0. It also hides whether a device has flushed a subnormal logit.
constexpr float least_distance = 0x1p-100F;

Value<u32> slot_of(GapRow::Chunk chunk) {
  return chunk * workgroup_size() + local_index();
}

}  // namespace

Gap gap_for(Value<float> distance) {
  return select(distance >= least_distance, min(bit_cast<u32>(distance), endless_gap - 1), 0);
}

GapRow::GapRow(const LogitRow& logits, const std::function<void(const GapRow&, Chunk)>& also)
    : logits_(logits), tops_("chunk_tops", most_chunks(logits.row()) * workgroup_size()) {
  const Row& row = logits.row();
  const Value<u32> groups = (logits.quads() - 1) / (row.team_size() * quads_in_group) + 1;
  const Value<u32> groups_in_chunk = (groups - 1) / most_chunks(row) + 1;
  steps_ = (groups_in_chunk * quads_in_group).named("steps");
  chunks_ = ((groups - 1) / groups_in_chunk + 1).named("chunks");
  const Line<float> last = logits.checked(logits.quads() - 1);
  last_ =
      Line<float>::generate(4, [&](int k) { return select(row.size() % 4 > k, last[k], never); });

  Var<float> own_top(never, "own_top");
  Var<float> own_bottom(-never, "own_bottom");
  Var<bool> has_nan(false, "has_nan");
  for_each_chunk([&](Chunk chunk) {
    Var<float> top(never, "chunk_top");
    for_each_group(chunk, [&](const Group& group) {
      for (int k = 0; k < 4 * quads_in_group; ++k) {
        const Value<float> logit = group[k];
        top = select(logit > top, logit, top);
        own_bottom = select(logit > never && logit < own_bottom, logit, own_bottom);
        has_nan = has_nan || is_nan(logit);
      }
    });
    tops_[slot_of(chunk)] = top;
    own_top = max(own_top, top);
    also(*this, chunk);
  });
  if_(has_nan,
      [&] { row.for_each(logits.quads(), [&](Value<u32> quad) { logits.checked(quad); }); });
  using Ends = std::pair<Value<u32>, Value<u32>>;
  const auto order = [](Value<float> logit) { return order_of(Param(logit).as<float>()); };
  const auto widest = [](const Ends& a, const Ends& b) {
    return Ends(max(a.first, b.first), min(a.second, b.second));
  };
  const auto [top, bottom] = ir::unflatten<Ends>(row.reduce_all(
      ir::flatten(Ends(order(own_top), order(own_bottom))), ir::erase_types<Ends>(widest)));
  top_ = float_of(top).named("top");
  bottom_ = float_of(bottom).named("bottom");
}

/// Two logits of 16 bits differ by at least 2^-11 of the smaller one's magnitude.
Value<bool> GapRow::holds_one_logit(Gap low, Gap high) const {
  const Value<float> near = bit_cast<float>(low);
  const Value<float> far = bit_cast<float>(high);
  return logits_.row().has_short_logits(0) &&
         fma(far, 0x1p-20F, far - near) < abs(top_ - far) * 0x1p-13F;
}

Gap GapRow::gap_of(Value<float> logit) const {
  return select(logit > never, gap_for(top_ - flush_tiny(logit)), endless_gap);
}

Gap GapRow::least_gap(Chunk chunk) const {
  return gap_of(tops_[slot_of(chunk)]);
}

void GapRow::for_each_chunk(const std::function<void(Chunk)>& body) const {
  for_<u32>(0, chunks_, body);
}

Value<u32> GapRow::quad_at(Chunk chunk, Value<u32> step) const {
  const Row& row = logits_.row();
  return ((chunk * steps_ + step) * row.team_size() + row.member()).named("quad");
}

Line<float> GapRow::logits_at(Value<u32> quad) const {
  const Line<float> peeked = logits_.peek(quad);
  return Line<float>::generate(4, [&](int k) {
    return select(quad < logits_.whole_quads(), peeked[k],
                  select(quad == logits_.whole_quads(), last_[k], never));
  });
}

void GapRow::for_each_quad(Chunk chunk,
                           const std::function<void(Value<u32>, const Line<float>&)>& body) const {
  for_<u32>(0, steps_, [&](Value<u32> step) {
    const Value<u32> quad = quad_at(chunk, step);
    break_if(quad >= logits_.quads());
    body(quad, logits_at(quad));
  });
}

void GapRow::for_each_group(Chunk chunk, const std::function<void(const Group&)>& body) const {
  for_<u32>(0, steps_ / quads_in_group, [&](Value<u32> number) {
    std::array<Line<float>, quads_in_group> quads;
    for (int k = 0; k < quads_in_group; ++k) {
      quads[k] = logits_at(quad_at(chunk, number * quads_in_group + k));
    }
    body(Group::generate(4 * quads_in_group, [&](int k) { return quads[k / 4][k % 4]; }));
  });
}

void GapRow::for_each_gap(Gap low, Gap high, const std::function<void(Gap)>& body) const {
  // The quads move up in a loop, since 16 copies of the body would be slow to compile.
  const auto visit_group = [&](const Group& group) {
    Var<Group> waiting(group, "waiting");
    for_<u32>(0, quads_in_group, [&](Value<u32> /*turn*/) {
      const Group logits = waiting;
      for (int k = 0; k < 4; ++k) {
        const Gap gap = gap_of(logits[k]).named("gap");
        if_(gap - low <= high - low, [&] { body(gap); });
      }
      waiting = Group::generate(logits.size(),
                                [&](int k) { return logits[k + 4 < logits.size() ? k + 4 : k]; });
    });
  };
  for_each_chunk([&](Chunk chunk) {
    if_(least_gap(chunk) <= high, [&] { for_each_group(chunk, visit_group); });
  });
}

}  // namespace variate::sampling
