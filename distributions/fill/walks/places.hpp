#pragma once

#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/distributions/fill/walks/divisor.hpp"

namespace variate::sampling {

/// Where each cursor is, for one element or row. Those that do not move have no value.
using Place = std::array<Value<u64>, cursor_count>;

/// A layout inside a kernel. Making one declares its parameters.
class Places {
 public:
  Places(ArgumentList& arguments, const Signature& signature, const Description& description);

  /// The place of the item with that row-major number in the box.
  Place locate(Value<u32> item) const;

 private:
  Signature signature_;
  Place starts_;
  std::vector<Place> steps_;
  /// Of every axis but the first.
  std::vector<Divisor> sizes_;
};

}  // namespace variate::sampling
