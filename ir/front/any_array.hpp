#pragma once

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/value.hpp"

namespace variate {

/// A place in an array, counted in elements: any integer, widened to u64.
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
  /// A new parameter of the kernel.
  static AnyArray buffer(std::string_view name, DType dtype, Access access);
  static AnyArray shared(std::string_view name, DType dtype, u32 size,
                         SourceLine where = SourceLine::here());
  /// Internal: see `Builder::scratch_array`.
  static AnyArray scratch(DType dtype, SourceLine where);

  Value<u64> size(SourceLine where = SourceLine::here()) const;
  bool is_readable(SourceLine where = SourceLine::here()) const;
  /// `count` elements from `index` on, as a scalar or a line. Only buffers take lines.
  AnyValue load(const Index& index, int count = 1) const;
  void store(const Index& index, AnyValue value) const;
  /// `values` is the operand, then for compare_exchange the expected value. Returns the old one.
  AnyValue update(Atomic atomic, const Index& index, std::initializer_list<AnyValue> values) const;

 private:
  AnyArray(DType dtype, u64 number, bool is_shared, SourceLine where);
  void check_owner(SourceLine where) const;
  void refuse(Access access, std::string_view problem, SourceLine where) const;
  AnyValue place(const Index& index) const;

  DType dtype_;
  u64 number_;
  bool is_shared_;
  u64 owner_;
};

}  // namespace variate
