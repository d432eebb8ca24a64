#pragma once

#include "variate/distributions/draw/line_sampler.hpp"
#include "variate/distributions/fill/walks/places.hpp"

namespace variate::sampling {

/// The parameters of every fill kernel that is not flat: the output, the keys, the distribution's
/// own, the status and the layout. Making one declares them.
class Operands {
 public:
  /// A value or a line for each use of a parameter.
  using Loaded = std::vector<ParamInput>;

  Operands(const Signature& signature, const Distribution& distribution, DType out_dtype,
           std::vector<ParamUse> uses);

  /// In the order of the parameters.
  static void add_arguments(Arguments& arguments, const Signature& signature,
                            const std::vector<ParamUse>& uses, const FillCall& call,
                            const Layout& box);

  const Signature& signature() const { return signature_; }
  const AnyArray& out() const { return out_; }
  Place locate(Value<u32> item) const { return places_->locate(item); }
  KeyArg key(const Place& place) const;

  /// All parameters that do not vary along the row.
  Loaded load_fixed(const Place& place) const;
  /// Adds `count` elements of the others, from a position in the row on.
  Loaded load_varying(Loaded fixed, const Place& place, Value<u64> position, int count) const;
  /// For one element of a line. What came from a tensor is a Value, which nobody has checked.
  Params params_of(const Loaded& loaded, Value<u32> element) const;

  /// One use, at an offset from its place. From a tensor it is in the tensor's own dtype.
  ParamInput load(const ParamUse& use, const Place& place, Value<u64> offset, int count = 1) const;

  /// Sets those bits of the status.
  void report(Value<u32> problems) const;

 private:
  const Signature& signature_;
  const Distribution& distribution_;
  std::vector<ParamUse> uses_;
  AnyArray out_;
  std::variant<KeyArg, In<u64>> keys_;
  /// For each use.
  std::vector<std::variant<ParamInput, AnyArray>> sources_;
  std::optional<InOut<u32>> status_;
  std::optional<Places> places_;
};

}  // namespace variate::sampling
