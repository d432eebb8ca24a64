#include "variate/ir/core/aes.hpp"

#include "variate/codegen/legalize/passes.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/function.hpp"
#include "variate/ir/front/table.hpp"

namespace variate::codegen {
namespace {

using Block = std::array<Value<u32>, ir::aes_words>;

Block words_of(const Line<u32>& line) {
  return {line[0], line[1], line[2], line[3]};
}

template <bool is_last>
Line<u32> by_table(const Line<u32>& state, const Line<u32>& key) {
  const Table<u32> columns("aes_columns", ir::aes_columns());
  const Block next = ir::round_of_aes(words_of(state), words_of(key), is_last, columns);
  return {next[0], next[1], next[2], next[3]};
}

std::optional<AnyValue> replace(const ir::Instruction& instruction, std::span<const AnyValue> x) {
  if (instruction.op != ir::Op::aes_round) {
    return std::nullopt;
  }
  const bool is_last = instruction.immediate != 0;
  return call({is_last ? "aes_last_round" : "aes_round", {"state", "key"}},
              is_last ? by_table<true> : by_table<false>, Line<u32>(x[0]), Line<u32>(x[1]))
      .any();
}

}  // namespace

ir::Program emulate_aes(const ir::Program& program) {
  return ir::rewrite(program, replace);
}

}  // namespace variate::codegen
