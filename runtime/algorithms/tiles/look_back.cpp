#include "variate/runtime/algorithms/tiles/look_back.hpp"

namespace variate::runtime {
namespace {

constexpr u64 is_published = u64{1} << 32;

Value<u64> first_cell(Value<u32> tile, const ir::Values& values) {
  u64 words = 0;
  for (const AnyValue value : values) {
    words += ir::words_in(value.type().scalar);
  }
  return cast<u64>(tile) * words + 1;
}

}  // namespace

u64 LookBack::buffer_size(u64 tiles, std::span<const DType> accumulators) {
  u64 size = 1;
  for (const DType dtype : accumulators) {
    size += tiles * ir::words_in(dtype);
  }
  return size;
}

Value<u32> LookBack::take_ticket() const {
  const Shared<u32> ticket("ticket", 1);
  if_(local_index() == 0, [&] { ticket[0] = cast<u32>(nodes_[0].atomic(Atomic::add, 1)); });
  barrier();
  return ticket[0];
}

void LookBack::publish(Value<u32> tile, const ir::Values& values) const {
  u64 cell = 0;
  ir::map_words(values, [&](Value<u32> word) {
    nodes_[first_cell(tile, values) + cell++].atomic(Atomic::bit_or, cast<u64>(word) | is_published);
    return word;
  });
}

ir::Values LookBack::await(Value<u32> tile, const ir::Values& like) const {
  u64 cell = 0;
  return ir::map_words(like, [&](Value<u32> /*word*/) {
    const Value<u64> place = first_cell(tile, like) + cell++;
    Var<u64> node(0, "node");
    while_([&] { return node < is_published; }, [&] { node = nodes_[place].atomic(Atomic::bit_or, 0); });
    return cast<u32>(node);
  });
}

ir::Values LookBack::prefix(const Tile& tile, const ir::Values& total, const ir::Values& identity,
                            const ir::Combine& combine) const {
  const Value<u32> own = tile.number();
  const Value<u32> bit = local_index();
  const ir::SharedValues subtrees(total, 32, SourceLine::here());
  const auto fetch = [&](Value<u32> bits) {
    if_(bit < 32 && (bits >> bit & 1) != 0, [&] {
      const Value<u32> last = (own >> bit << bit) - 1;
      subtrees.store(bit, await(tile.item() - own + last, identity));
    });
    barrier();
  };
  // Its own subtree needs only those of its trailing ones. Waiting for the others first would put all
  // the tiles in one chain.
  const Value<u32> trailing = own & ~(own + 1);
  fetch(trailing);
  if_(local_index() == 0, [&] {
    const ir::Locals subtree(total);
    for_<u32>(0, popcount(trailing), [&](Value<u32> k) { subtree.write(combine(subtrees.load(k), subtree.read())); });
    publish(tile.item(), subtree.read());
  });
  fetch(own & ~trailing);

  const ir::Locals prefix(identity);
  Var<u32> rest(own, "rest");
  while_([&] { return rest != 0; }, [&] {
    const Value<u32> highest = 31 - leading_zeros(rest);
    prefix.write(combine(prefix.read(), subtrees.load(highest)));
    rest ^= Value<u32>(1) << highest;
  });
  barrier();
  return prefix.read();
}

}  // namespace variate::runtime
