// The part of ValueEmitter that keeps a chain of AES rounds in blocks.

#include <algorithm>

#include "variate/codegen/llvm/aes_order.hpp"
#include "variate/codegen/llvm/values.hpp"
#include "variate/ir/core/aes.hpp"

namespace variate::codegen::llvm {

using ir::Instruction;
using ir::Op;
using ir::ValueId;

void ValueEmitter::plan_aes_rounds() {
  std::set<ValueId> inner_rounds;
  for (ValueId id = values_.size(); id-- > 0;) {
    const Instruction& round = kernel_[id];
    if (round.op != Op::aes_round || !patterns_[id].is_varying) {
      continue;
    }
    if (!inner_rounds.contains(id)) {
      if (const auto store = find_store_of_blocks(program_, patterns_, id)) {
        stores_of_blocks_[id] = *store;
        rounds_in_memory_order_.insert(id);
      }
    }
    inner_rounds.insert(round.operands[0]);
    if (rounds_in_memory_order_.contains(id)) {
      rounds_in_memory_order_.insert(round.operands[0]);
    }
  }
}

void ValueEmitter::emit_aes_round(ValueId id, const Mask& mask) {
  const Instruction& round = kernel_[id];
  const BlockOrder order = !mask && rounds_in_memory_order_.contains(id) ? BlockOrder::as_in_memory
                                                                         : BlockOrder::for_columns;
  const Blocks state = blocks_of(round.operands[0], order);
  const Blocks blocks =
      aes_round(code_, state, blocks_of(round.operands[1], order), round.immediate != 0);
  Emitted& result = values_[id] = {};
  if (!patterns_[id].is_varying) {
    for (int word = 0; word < ir::aes_words; ++word) {
      result.columns.push_back(code_.extract(blocks.registers.front(), word));
    }
    return;
  }
  result.blocks = blocks;
  const auto store = stores_of_blocks_.find(id);
  const bool stays_whole = store != stores_of_blocks_.end() && !mask;
  if (store != stores_of_blocks_.end()) {
    // A guard's two copies of a region come here with and without a mask.
    values_[store->second].takes_rows = stays_whole;
  }
  result.columns = stays_whole ? quarters_of_blocks(code_, in_step(code_, blocks))
                               : columns_of_blocks(code_, blocks);
}

Blocks ValueEmitter::blocks_of(ValueId line, BlockOrder order) {
  if (const std::optional<Blocks>& kept = values_[line].blocks; kept && kept->order == order) {
    return *kept;
  }
  std::vector<BlockTerm> terms;
  for (int word = 0; word < ir::aes_words; ++word) {
    if (patterns_[line].is_uniform()) {
      terms.push_back({word, values_[line].columns[word], 0});
    } else if (kernel_[line].op != Op::make_line ||
               !add_terms(terms, word, kernel_[line].operands[word])) {
      return blocks_of_columns(code_, columns(line, true), order);
    }
  }
  return blocks_of_terms(code_, terms, order);
}

bool ValueEmitter::add_terms(std::vector<BlockTerm>& terms, int word, ValueId value) const {
  const auto add = [&](ValueId id) {
    // A value that precedes a barrier may be gone.
    if (patterns_[id].is_varying || values_[id].columns.empty()) {
      return false;
    }
    terms.push_back({word, values_[id].columns.front(), patterns_[id].stride});
    return true;
  };
  const Instruction& instruction = kernel_[value];
  return add(value) ||
         (instruction.op == Op::bit_xor && std::ranges::all_of(instruction.operands, add));
}

}  // namespace variate::codegen::llvm
