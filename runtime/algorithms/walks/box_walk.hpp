#pragma once

#include "variate/runtime/algorithms/walks/places.hpp"

namespace variate::runtime {

/// How the invocations of a kernel divide a Box. Each takes blocks of `line` elements along the
/// last axis, by `depth` along the one before it. A block is deep where some cursor is contiguous
/// across the output's lines, as in a transposition, so that both sides have wide accesses.
struct WalkForm {
  std::size_t rank = 1;
  int line = 1;
  int depth = 1;
  /// The blocks of an invocation, which loads them all before it stores any.
  int turns = 1;
  int workgroup_size = 256;
  /// A workgroup covers a rectangle that is this many blocks wide. With 0 it takes the next blocks
  /// in row-major order.
  int tile_width = 0;
  /// Whether a line goes on from the end of one row into the next. Only dense cursors then have
  /// lines.
  bool spans_rows = false;
  /// Whether the box cuts through some blocks.
  bool is_ragged = false;
  std::array<Stride, max_cursors> along = {};
  std::array<Stride, max_cursors> across = {};
  /// The cursors that count through a box without tiles in row-major order.
  std::array<bool, max_cursors> is_dense = {};

  u64 invocations(const Box& box) const;

  auto operator<=>(const WalkForm&) const = default;
};

/// What `plan_walk` needs to know of a kernel.
struct WalkNeeds {
  DeviceKind device;
  /// The cursors in use, of which the index may be unused.
  std::span<const CursorInfo> cursors;
  /// How many elements an invocation can take before its code grows too long.
  int most_elements;
  /// For a kernel that gains by taking this many consecutive indices at once. Otherwise 1.
  int index_line = 1;
  /// Whether the elements of an invocation share costly work, such as deriving a stream's key.
  bool has_prelude = false;
};

/// Reorders and merges the box's axes for its memory, and chooses the walk.
WalkForm plan_walk(Box& box, const WalkNeeds& needs);

/// The elements that an invocation handles together, with the last axis running fastest.
struct Block {
  Place first;
  int line = 1;
  int depth = 1;
  /// The place of each element, where the line spans rows.
  std::vector<Place> each = {};

  int size() const { return line * depth; }
};

/// A walk inside a kernel. The constructor declares its parameters.
class BoxWalk {
 public:
  using Body = std::function<void(std::span<const Block>)>;

  /// A `Launch` has a member `box`.
  template <class Launch>
  BoxWalk(ArgumentList<Launch>& arguments, const WalkForm& form, const CursorNames& names)
      : form_(form), places_(arguments, box_form(form, names), [](const Launch& at) -> const Box& {
          return at.box;
        }) {
    const auto declare = [&](const char* name, auto get) {
      return cast<u64>(arguments.template scalar<u32>(name, get));
    };
    width_ = declare("width", [form](const Launch& at) { return width_of(form, at.box); });
    if (form.tile_width == 0) {
      items_ = arguments.template scalar<u32>(
          "blocks", [form](const Launch& at) { return blocks_in(form, at.box); });
    } else if (has_height()) {
      height_ = declare("height",
                        [](const Launch& at) { return at.box.axes[at.box.axes.size() - 2].size; });
    }
  }

  const WalkForm& form() const { return form_; }

  /// Traces `body` for whole blocks, and once more for single elements at the box's edges.
  void visit(const Body& body) const;

  /// A cursor's position at one element of a block.
  Value<u64> offset(const Block& block, std::size_t cursor, int element) const;
  /// Whether a cursor is in one place for the whole block.
  bool is_fixed(const Block& block, std::size_t cursor) const;
  std::vector<AnyValue> load(const AnyArray& array, const Block& block, std::size_t cursor) const;
  void store(const AnyArray& array, const Block& block, std::size_t cursor,
             const std::vector<AnyValue>& values) const;

  static u64 blocks_in(const WalkForm& form, const Box& box);

 private:
  /// The length of what is cut into lines.
  static u64 width_of(const WalkForm& form, const Box& box);
  static BoxForm box_form(const WalkForm& form, const CursorNames& names);
  bool has_height() const { return form_.depth > 1 || form_.tile_width < form_.workgroup_size; }
  bool runs_across(const Block& block, std::size_t cursor) const;
  Block block_of(Value<u32> item) const;
  void visit_items(const Body& body) const;
  void visit_tile(const Body& body) const;
  void visit_singly(const Places::Coordinates& first, const Body& body) const;

  WalkForm form_;
  Places places_;
  Value<u64> width_;
  Value<u64> height_;
  Value<u32> items_;
};

}  // namespace variate::runtime
