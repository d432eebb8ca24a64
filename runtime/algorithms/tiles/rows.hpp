#pragma once

#include "variate/runtime/algorithms/elementwise/operands.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

/// A stretch of a row that one team of invocations holds in registers. Each subgroup of the team
/// holds consecutive elements: in each turn, a line for each lane. All three are powers of two.
struct TileShape {
  int team = 1;
  int turns = 1;
  int line = 1;

  u32 size() const { return team * turns * line; }
  int lanes() const { return std::min(team, max_subgroup_width); }
  /// Small teams share a workgroup.
  int workgroup_size() const { return team < max_subgroup_width ? 128 : team; }

  auto operator<=>(const TileShape&) const = default;
};

/// The largest tile that an algorithm wants, and how many elements it likes an invocation to hold.
struct TileWish {
  int team;
  int usual_elements;
  int most_elements = usual_elements;
};

/// The part of a layout of rows that shapes a kernel.
struct RowsForm {
  OperandsForm operands;
  std::size_t rows_rank;
  std::size_t row_rank;
  TileShape tile;
  /// Whether a row ends inside a line.
  bool is_ragged;
  /// Whether neighbouring teams take neighbouring rows, and not neighbouring tiles of one.
  bool goes_across;
  bool is_cpu;
  std::array<Stride, max_cursors> along = {};

  auto operator<=>(const RowsForm&) const = default;
};

/// A call whose source is seen as rows: its first axes count them, and all the others form each.
/// An output has those first axes, and then one of its own.
class Rows {
 public:
  Rows(const Mapped& source, std::span<const AnyTensor> outputs, const Device& device,
       std::size_t axes);

  const Operands& operands() const { return operands_; }
  const Elementwise& function() const { return operands_.source.function(); }
  Abilities abilities() const { return backend_of(operands_.device).abilities(); }
  bool is_cpu() const { return operands_.device.info().kind == DeviceKind::cpu; }
  /// Whether tiles may use a TileBoard.
  bool can_wait() const { return abilities().can_wait && !is_cpu(); }
  u64 count() const { return count_; }
  u64 length() const { return length_; }

  /// Whether the inputs are contiguous from row to row, as when columns are summed.
  bool lie_side_by_side() const;
  /// The longest line that the inputs allow, up to 16 bytes and `most` elements.
  int line(int most) const;
  /// The smallest tile that holds a row, or else the largest that the wish allows.
  TileShape fit(TileWish wish) const;
  u64 tiles(const TileShape& tile) const { return (length_ - 1) / tile.size() + 1; }

  RowsForm form(const TileShape& tile, bool goes_across = false) const;
  /// Launches a team for each tile.
  void launch(const Step& step, const TileShape& tile, std::span<const Argument> extras = {}) const;
  void launch_invocations(const Step& step, u64 invocations,
                          std::span<const Argument> extras = {}) const;

 private:
  Stride input_stride(std::size_t cursor, int line) const;

  Operands operands_;
  std::vector<CursorInfo> cursors_;
  Box rows_;
  Box row_;
  u64 count_;
  u64 length_;
};

/// Rows inside a kernel. The constructor declares its parameters.
class KernelRows {
 public:
  /// Of one element: a value from each input tensor.
  using Loaded = ir::Values;

  KernelRows(Arguments& arguments, const Rows& rows, const RowsForm& form);

  const RowsForm& form() const { return form_; }
  const KernelOperands& operands() const { return operands_; }
  Value<u32> count() const { return count_; }
  Value<u64> length() const { return length_; }

  Place start_of(Value<u32> row) const { return rows_.locate(row); }
  /// Loads a line, or one element, of an input tensor.
  ir::Values load(const Place& start, std::size_t input, Value<u64> position, int count) const;
  Evaluation evaluate(const Place& start, Value<u64> position, const Loaded& loaded,
                      const std::function<const RowKnowledge&()>& row = {}) const;
  /// Loads and computes one element.
  ir::Values element(const Place& start, Value<u64> position) const;
  /// Converts and stores the results of a line of elements, or of one.
  void store(const Place& start, Value<u64> position, std::span<const ir::Values> elements) const;

 private:
  Value<u64> offset(const Place& start, std::size_t cursor, Value<u64> position) const;

  RowsForm form_;
  KernelOperands operands_;
  Places rows_;
  Places row_;
  Value<u32> count_;
  Value<u64> length_;
  std::vector<Value<u64>> out_steps_;
};

}  // namespace variate::runtime
