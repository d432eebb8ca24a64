// The passes for targets that lack a way for invocations to work together.

#include <set>

#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::codegen {
namespace {

using ir::Op;
using ir::OpKind;

/// A word for each invocation, twice over. Exchanges take the halves in turns, so by the time that
/// one is written again, all have passed a barrier since they read it.
class Mailbox {
 public:
  Mailbox() : size_(workgroup_size()), words_("exchanged", 2 * size_), half_(0, "half") {}

  Value<u32> shuffle(int width, Value<u32> value, Value<u32> lane) {
    const Value<u32> half = post(value);
    return words_[half + min(first_lane(width) + lane % width, size_ - 1)];
  }

  Value<u32> ballot(int width, Value<bool> condition) {
    const Value<u32> half = post(cast<u32>(condition) << (local_index() % width));
    const Value<u32> first = first_lane(width);
    Var<u32> votes(0, "votes");
    for_<u32>(first, min(first + width, size_), [&](Value<u32> k) { votes |= words_[half + k]; });
    return votes;
  }

 private:
  static Value<u32> first_lane(int width) { return local_index() & ~static_cast<u32>(width - 1); }

  Value<u32> post(Value<u32> word) {
    const Value<u32> half = half_;
    half_ = size_ - half;
    words_[half + local_index()] = word;
    barrier();
    return half;
  }

  u32 size_;
  Shared<u32> words_;
  Var<u32> half_;
};

/// `access` is that of the float atomic, with the type of the float's bits.
AnyValue add_by_exchanging(ir::Instruction access, AnyValue index, AnyValue addend) {
  ir::Builder& builder = ir::Builder::current(access.where);
  const DType real = addend.type().scalar;
  access.atomic = Atomic::compare_exchange;
  // The first guess is 0, and a wrong one fetches the right one.
  const AnyValue guess = ir::declare_local(ir::constant(access.type.scalar, 0, {}), "old", {});
  loop([&] {
    const AnyValue old = ir::read_local(guess, {});
    const AnyValue sum = bit_cast(access.type.scalar, bit_cast(real, old) + addend);
    const AnyValue found = builder.add(access, std::array{index, sum, old});
    break_if(Value<bool>(found == old));
    ir::write_local(guess, found, {});
  });
  return bit_cast(real, ir::read_local(guess, {}));
}

}  // namespace

ir::Program emulate_subgroups(const ir::Program& program) {
  std::optional<Mailbox> mailbox;
  const auto rule = [&](ir::ValueId id,
                        std::span<const AnyValue> values) -> std::optional<AnyValue> {
    if (!mailbox) {
      mailbox.emplace();
    }
    const ir::Instruction& old = program.kernel[id];
    if (ir::info(old.op).kind != OpKind::subgroup) {
      return std::nullopt;
    }
    const std::vector<AnyValue> x = ir::operands_of(old, values);
    const int width = static_cast<int>(old.immediate);
    return (old.op == Op::ballot ? mailbox->ballot(width, Value<bool>(x[0]))
                                 : mailbox->shuffle(width, Value<u32>(x[0]), Value<u32>(x[1])))
        .any();
  };
  return ir::rewrite_kernel(program, rule);
}

ir::Program emulate_float_atomics(const ir::Program& program) {
  // All arrays of the type change, since two buffers may lie in one binding.
  std::set<DType> reals;
  for (const ir::Instruction& each : program.kernel.instructions) {
    if (ir::info(each.op).kind == OpKind::atomic && is_float(each.type.scalar)) {
      reals.insert(each.type.scalar);
    }
  }
  const auto held_as = [&](DType dtype) {
    return reals.contains(dtype) ? unsigned_like(dtype) : dtype;
  };
  ir::Program header = program;
  for (ir::Parameter& parameter : header.parameters) {
    parameter.dtype = parameter.is_buffer() ? held_as(parameter.dtype) : parameter.dtype;
  }
  for (ir::SharedArray& array : header.shared) {
    array.dtype = held_as(array.dtype);
  }
  const auto rule = [&](ir::Instruction access,
                        std::span<const AnyValue> x) -> std::optional<AnyValue> {
    if (!ir::uses_buffer(access.op) && !ir::uses_shared_array(access.op)) {
      return std::nullopt;
    }
    const OpKind kind = ir::info(access.op).kind;
    const DType real = (kind == OpKind::store ? x[1].type() : access.type).scalar;
    if (!reals.contains(real)) {
      return std::nullopt;
    }
    ir::Builder& builder = ir::Builder::current(access.where);
    if (kind == OpKind::store) {
      return builder.add(access, std::array{x[0], bit_cast(held_as(real), x[1])});
    }
    access.type.scalar = held_as(real);
    return kind == OpKind::load ? bit_cast(real, builder.add(access, x))
                                : add_by_exchanging(access, x[0], x[1]);
  };
  return ir::rewrite(program, header, rule);
}

ir::Program split_shared_lines(const ir::Program& program) {
  const auto rule = [](ir::Instruction access,
                       std::span<const AnyValue> x) -> std::optional<AnyValue> {
    ir::Builder& builder = ir::Builder::current(access.where);
    if (access.op == Op::store_shared) {
      u32 offset = 0;
      for (const AnyValue element : ir::elements_of(x[1])) {
        builder.add(access, std::array{x[0] + offset++, element});
      }
      return AnyValue();
    }
    if (access.op != Op::load_shared) {
      return std::nullopt;
    }
    ir::Values elements(std::exchange(access.type.width, 1));
    for (u32 offset = 0; offset < elements.size(); ++offset) {
      elements[offset] = builder.add(access, std::array{x[0] + offset});
    }
    return make_line(elements);
  };
  return ir::rewrite(program, rule);
}

}  // namespace variate::codegen
