#pragma once

#include "variate/ir/core/type.hpp"

namespace variate {

namespace ir {
class Builder;
}

/// A handle to a value of the kernel being traced, whose type is known only at run time.
class AnyValue {
 public:
  AnyValue() = default;
  Type type() const { return type_; }

 private:
  friend class ir::Builder;
  AnyValue(Type type, u32 id, u64 owner) : type_(type), id_(id), owner_(owner) {}

  Type type_ = Type::none();
  u32 id_ = 0;
  /// Identifies the kernel or function, so that a handle which is used in another one is caught.
  u64 owner_ = 0;
};

}  // namespace variate
