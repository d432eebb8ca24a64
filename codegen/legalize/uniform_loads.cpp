#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/core/barriers.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::codegen {

ir::Program make_loads_uniform(ir::Program program) {
  const std::vector<ir::ValueId> loads = ir::find_loads_controlling_barriers(program);
  if (loads.empty()) {
    return program;
  }
  // A rule does not see ids, so these loads are marked by adding `cell` to their array's number.
  const u64 cell = program.shared.size();
  for (const ir::ValueId load : loads) {
    program.kernel.instructions[load].immediate += cell;
  }
  program.shared.push_back({"agreed", DType::u32, 1, true});

  const auto pass_through = [&](ir::Instruction load,
                                std::span<const AnyValue> index) -> std::optional<AnyValue> {
    if (load.op != ir::Op::load_shared || load.immediate < cell) {
      return std::nullopt;
    }
    ir::Builder& builder = ir::Builder::current(load.where);
    load.immediate -= cell;
    const AnyValue first = Value<u32>(0).any();
    if_(local_index() == 0, [&] {
      const AnyValue word = bit_cast(DType::u32, builder.add(load, index));
      builder.add({.op = ir::Op::store_shared, .immediate = cell}, std::array{first, word});
    });
    barrier(load.where);
    const AnyValue word = builder.add(
        {.op = ir::Op::load_shared, .type = {DType::u32}, .immediate = cell}, std::array{first});
    barrier(load.where);
    return bit_cast(load.type.scalar, word);
  };
  return ir::rewrite(program, pass_through);
}

}  // namespace variate::codegen
