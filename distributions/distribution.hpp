#pragma once

#include <array>
#include <span>

#include "variate/distributions/description.hpp"
#include "variate/distributions/draws.hpp"

namespace variate {

inline constexpr std::size_t max_params = 6;
using Params = std::array<Param, max_params>;

/// A distribution is a struct of Params with
///  - `static Description describe()`;
///  - `template <class Real> ... operator()(const Draws<Real>&) const`, which returns a Value or an
///  Attempt;
///  - if it likes, `void check(DType) const`, which throws an InputError for numbers that are each
///    in range but will not do together, or for this dtype.
template <class Struct>
concept DistributionStruct = requires {
  { Struct::describe() } -> std::same_as<Description>;
};

/// A distribution's struct with its type erased.
struct Family {
  Description description;
  Params defaults;
  Attempt (*trace)(const Params& params, const AnyDraws& draws);
  void (*check)(const Params& params, DType dtype);

  const std::string& name() const { return description.name; }
  /// Its place in the description. Throws an InputError that suggests the nearest name.
  std::size_t find_param(std::string_view param_name) const;
  bool yields(DType dtype) const;
  DType default_dtype(const Engine& engine) const;
};

/// A distribution that is chosen at run time, with its parameters.
class Distribution {
 public:
  /// With the default parameters.
  explicit Distribution(const Family& family) : family_(&family), params_(family.defaults) {}

  template <DistributionStruct Struct>
  Distribution(Struct distribution);

  const Family& family() const { return *family_; }
  /// In the description's order.
  std::span<const Param> params() const {
    return std::span(params_).first(family_->description.params.size());
  }

  /// Throws an InputError that suggests the nearest name.
  void set(std::string_view name, Param value);

  /// Throws an InputError that names the cause, unless it can be sampled as `dtype`.
  void check(DType dtype) const;

 private:
  const Family* family_;
  Params params_;
};

namespace erasure {

/// Throws an InputError unless the description covers the whole struct. A member that it left out
/// could change without a new kernel being made.
Description checked(Description description, std::size_t struct_size);
Params read_params(const Description& description, void* object);
void write_params(const Description& description, const Params& params, void* object);

}  // namespace erasure

template <DistributionStruct Struct>
const Family& family_of() {
  static const Description description = erasure::checked(Struct::describe(), sizeof(Struct));
  static constexpr auto with = [](const Params& params) {
    Struct object;
    erasure::write_params(description, params, &object);
    return object;
  };
  const auto trace = [](const Params& params, const AnyDraws& draws) {
    if (real_for(draws.dtype()) == DType::f64) {
      return Attempt(with(params)(Draws<double>(draws)));
    }
    return Attempt(with(params)(Draws<float>(draws)));
  };
  const auto check = []([[maybe_unused]] const Params& params, [[maybe_unused]] DType dtype) {
    if constexpr (requires { &Struct::check; }) {
      with(params).check(dtype);
    }
  };
  static Struct defaults;
  static const Family family{description, erasure::read_params(description, &defaults), trace,
                             check};
  return family;
}

template <DistributionStruct Struct>
Distribution::Distribution(Struct distribution)
    : family_(&family_of<Struct>()),
      params_(erasure::read_params(family_->description, &distribution)) {}

}  // namespace variate
