#pragma once

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/value.hpp"

namespace variate {

/// An index into an array, counted in elements. Any integer converts to it, and is widened to u64.
class Index : public Located {
 public:
  template <std::integral Number>
  Index(Number number, SourceLine line = SourceLine::here())
      : Located{ir::literal_of<u64>(number, line), line} {}

  template <std::convertible_to<AnyOperand> Source>
  Index(const Source& source, SourceLine line = SourceLine::here())
      : Located{widen(AnyOperand(source, line)), line} {}

 private:
  static AnyValue widen(const Located& index);
};

/// Memory of the kernel being traced, whose dtype is chosen at run time. In, Out, InOut and Shared
/// are its typed forms.
class AnyArray {
 public:
  /// Declares a new buffer parameter of the kernel.
  static AnyArray buffer(std::string_view name, DType dtype, Access access);
  /// Declares an array of `size` elements that the workgroup shares.
  static AnyArray shared(std::string_view name, DType dtype, u32 size,
                         SourceLine where = SourceLine::here());
  /// Internal: see `Builder::scratch_array`.
  static AnyArray scratch(DType dtype, u32 size, SourceLine where);

  DType dtype() const { return dtype_; }
  /// Internal: the same buffer, with a promise that each line's address is aligned.
  AnyArray with_aligned_lines() const;

  /// The number of elements.
  Value<u64> size(SourceLine where = SourceLine::here()) const;
  /// False only for a buffer with `Access::write`.
  bool is_readable(SourceLine where = SourceLine::here()) const;
  /// Loads `count` elements from `index` on, as a scalar or a line.
  AnyValue load(const Index& index, int count = 1) const;
  /// Stores a scalar or a line from `index` on.
  void store(const Index& index, AnyValue value) const;
  /// Updates an element atomically, and returns its old value. `values` holds the operand, and for
  /// compare_exchange then the expected value.
  AnyValue update(Atomic atomic, const Index& index, std::initializer_list<AnyValue> values) const;

 private:
  AnyArray(DType dtype, u64 number, bool is_shared, SourceLine where);
  void check_owner(SourceLine where) const;
  void refuse(Access access, std::string_view problem, SourceLine where) const;
  void check_atomic(Atomic atomic, SourceLine where) const;
  AnyValue place(const Index& index) const;

  DType dtype_;
  u64 number_;
  bool is_shared_;
  u64 owner_;
  bool has_aligned_lines_ = false;
};

}  // namespace variate
