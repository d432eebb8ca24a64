#pragma once

#include <map>
#include <set>
#include <utility>

#include "variate/codegen/llvm/aes.hpp"
#include "variate/codegen/llvm/lane_constants.hpp"
#include "variate/codegen/llvm/memory.hpp"
#include "variate/codegen/llvm/multiply.hpp"

namespace variate::codegen::llvm {

/// Emits every instruction but control flow, and remembers what each value became.
class ValueEmitter {
 public:
  /// Loads the kernel's arguments, so it is made outside the loop over workgroups.
  ValueEmitter(LaneBuilder& code, MemoryAccess& memory, const ir::Program& program,
               const std::vector<Pattern>& patterns, const Value& arguments);

  /// Sets the workgroup's index, and the local index of its first lane.
  void enter_batch(const Value& workgroup, const Value& first_lane);
  /// Forgets the batch's values, which no other loop over batches can see.
  void leave_batch();

  void emit(ir::ValueId id, const Mask& mask);

  /// A value that is not a line: a scalar if it is uniform, and otherwise a vector.
  Value natural(ir::ValueId id);

  /// A scalar test that implies that a bool is `wanted` in every lane, where there is a cheap one.
  std::optional<Value> test_all_lanes(ir::ValueId condition, bool wanted);

  /// Saves and restores a value or a local's contents, as scalars or vectors, across a barrier.
  std::vector<Value> contents(ir::ValueId id);
  void set_contents(ir::ValueId id, const std::vector<Value>& columns);

  /// The definitions of the tables that `emit` refers to.
  std::string table_definitions() const;

 private:
  /// One value for each element of a line: vectors if it is varying, and otherwise scalars.
  using Columns = std::vector<Value>;

  struct Emitted {
    /// For a local, the stack slots that hold them.
    Columns columns;
    /// The same value in split form, if that cost nothing. LLVM drops whichever form goes unused.
    std::optional<Split> split;
    /// For a round of AES, the same value in blocks.
    std::optional<Blocks> blocks;
    /// For a store, whether a round of AES left its blocks as they lie; see aes_order.hpp.
    bool takes_rows = false;
    /// For a local, the lanes that can see it.
    Mask mask;
  };

  Value load_argument(const Value& arguments, const ir::Instruction& leaf);
  Columns columns(ir::ValueId id, bool as_vectors);
  Columns scalar_operands(ir::ValueId id);
  Value compute(ir::ValueId id);
  Columns select(const ir::Instruction& instruction, bool is_varying);
  std::optional<Split> compute_split(const ir::Instruction& instruction);
  bool is_upper_word_of_counter(ir::ValueId id) const;
  Split split_of(ir::ValueId id);

  void plan_aes_rounds();
  void emit_aes_round(ir::ValueId id, const Mask& mask);
  Blocks blocks_of(ir::ValueId line, BlockOrder order);
  /// False unless the value is uniform, affine, or the xor of two that are.
  bool add_terms(std::vector<BlockTerm>& terms, int word, ir::ValueId value) const;

  std::optional<Value> test_ends(const ir::Instruction& comparison, bool wanted);

  Value shuffle(const ir::Instruction& instruction, bool is_varying);
  Value ballot(const ir::Instruction& instruction, const Mask& mask);
  Value subgroup_starts(int width) const;

  void declare_local(ir::ValueId local, const Mask& mask);
  Columns read_local(ir::ValueId local);
  void write_local(ir::ValueId local, ir::ValueId value, const Mask& mask);

  Place place(const ir::Instruction& access, variate::Type type);
  Columns look_up(const ir::Instruction& instruction);
  Columns from_memory(DType dtype, Columns loaded);
  void store(ir::ValueId id, const Mask& mask);
  std::optional<Value> rows_of_flags(ir::ValueId line);
  Value update(const ir::Instruction& atomic, const Mask& mask);

  LaneBuilder& code_;
  MemoryAccess& memory_;
  const ir::Program& program_;
  const ir::Function& kernel_;
  const std::vector<Pattern>& patterns_;
  LaneConstants lane_constants_;
  /// A CPU's own prefetcher keeps up with a few loads in a loop, and loses track of many.
  bool prefetches_;
  std::vector<Emitted> values_;
  std::vector<Value> buffers_;
  std::vector<Value> shared_arrays_;
  /// The operands of each mul_hi. A mul of the same two shares its product.
  std::set<std::pair<ir::ValueId, ir::ValueId>> wide_products_;
  /// The store of each last round of AES that has one. Its whole chain is in memory's order.
  std::map<ir::ValueId, ir::ValueId> stores_of_blocks_;
  std::set<ir::ValueId> rounds_in_memory_order_;
};

}  // namespace variate::codegen::llvm
