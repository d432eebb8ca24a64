#pragma once

#include "variate/distributions/fill/plan/fill_call.hpp"
#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/distributions/fill/walks/divisor.hpp"

namespace variate::sampling {

/// Where each mover is, for one element or row. Those that do not move have no value.
using Place = std::array<Value<u64>, mover_count>;

/// A layout inside a kernel. Making one declares its parameters.
class Places {
 public:
  Places(const Signature& signature, const Description& description);

  /// In the order of the parameters.
  static void add_arguments(Arguments& arguments, const Signature& signature, const Layout& box);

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
