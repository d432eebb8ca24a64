#pragma once

#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/distributions/fill/walks/divisor.hpp"

namespace variate::sampling {

/// The position of each cursor, for one element or row. Those that are not needed are unset.
using Place = std::array<Value<u64>, cursor_count>;

/// A Layout inside a kernel. The constructor declares its starts, steps and sizes as parameters.
class Places {
 public:
  Places(ArgumentList& arguments, const Signature& signature, const Description& description);

  /// The place of the item with that row-major number in the box.
  Place locate(Value<u32> item) const;

 private:
  Signature signature_;
  Place starts_;
  std::vector<Place> steps_;
  /// The size of every axis but the first.
  std::vector<Divisor> sizes_;
};

}  // namespace variate::sampling
