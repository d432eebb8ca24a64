#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <span>

#include "variate/distributions/laws/law.hpp"
#include "variate/distributions/model/constraints.hpp"
#include "variate/distributions/model/description.hpp"
#include "variate/distributions/model/draws.hpp"

namespace variate {

class Distribution;
class Row;

inline constexpr std::size_t max_params = 6;
using Params = std::array<Param, max_params>;

/// A distribution is a struct of Params with `static Description describe()` and a sampler. That is
/// `operator()(const Draws<Real>&)`, which returns a Value or an Attempt, or for vectors
/// `fill_row<Real>(const Row&)`. It may also have `constrain`, `check`, `is_valid`, `spread`,
/// `resolve` and `law`, which docs/extending.md describes.
template <class Struct>
concept DistributionStruct = requires {
  { Struct::describe() } -> std::same_as<Description>;
};

/// A distribution's struct with its type erased: its description and defaults, and functions that
/// call its members. Those are null for members that the struct lacks.
struct Family {
  /// Internal: forbids copies, since kernels are cached by a family's address.
  struct Unique {
    Unique() = default;
    Unique(Unique&&) = default;
    Unique& operator=(Unique&&) = delete;
    ~Unique() = default;
  };

  Description description;
  Params defaults;
  /// Internal.
  std::function<Attempt(const Params& params, const AnyDraws& draws)> trace = {};
  /// Internal.
  std::function<void(const Params& params, const Row& row, DType dtype)> trace_row = {};
  /// Internal.
  std::function<void(const Params& params, DType dtype)> check = {};
  /// Internal.
  std::function<void(const Params& params, const AnyConstraints& constraints)> constrain = {};
  /// Internal.
  std::function<std::optional<Distribution>(const Params& params)> resolve = {};
  /// Internal.
  Unique unique = {};
  /// Internal.
  std::function<Spread(const Params& params)> spread = {};
  /// Internal.
  std::function<Law(const Params& params)> law = {};
  /// Whether it is in the catalogue.
  bool is_built_in = false;

  const std::string& name() const { return description.name; }
  /// The index of a parameter. Throws an InputError that suggests the nearest name.
  std::size_t find_param(std::string_view param_name) const;
  /// Internal: whether that is an optional parameter at its default.
  bool is_left_out(std::size_t place, const Param& param) const;
  /// Whether it can be sampled as that dtype.
  bool yields(DType dtype) const;
  std::vector<DType> dtypes() const;
  DType default_dtype(const Engine& engine) const;
};

/// Any distribution with its parameters. Each distribution's struct converts to it.
class Distribution {
 public:
  /// Starts with the default parameters.
  explicit Distribution(const Family& family) : family_(&family), params_(family.defaults) {}

  template <DistributionStruct Struct>
  Distribution(Struct distribution);
  Distribution(const Law& law);

  const Family& family() const { return *family_; }
  /// The parameters, in the description's order.
  std::span<const Param> params() const {
    return std::span(params_).first(family_->description.params.size());
  }

  /// Sets a parameter by name or by index. Throws an InputError if there is no such parameter.
  void set(std::string_view name, Param value);
  void set(std::size_t place, Param value);

  /// Throws an InputError that names the cause, unless it can be sampled as `dtype`. The contents
  /// of tensors and Values are left for the kernel to check.
  void check(DType dtype) const;

  /// The distribution that a fill runs in this one's place, if any, such as a Discrete or a Law
  /// for `method=table`. Recent results are cached, with their tables.
  std::optional<Distribution> resolved() const;

  /// The law of a real distribution whose parameters are single numbers, as `method=table` samples
  /// it. Throws an InputError for any other.
  Law law() const;

 private:
  /// A bit for each dtype that has passed `check`, which is slow for long Arrays.
  struct Passed {
    Passed() = default;
    Passed(const Passed& other) : bits(other.bits.load()) {}
    ~Passed() = default;
    Passed& operator=(const Passed& other) {
      bits = other.bits.load();
      return *this;
    }

    std::atomic<u32> bits = 0;
  };

  /// Makes a choice comptime, and clamps a number that is out of range only by rounding error.
  void settle(std::size_t place);

  const Family* family_;
  Params params_;
  mutable Passed passed_;
};

namespace erasure {

/// Throws an InputError unless the description lists every member. An unlisted one could change
/// while a stale kernel stayed cached. Pass 0 as the size of an empty struct.
Description checked(Description description, void* object, std::size_t size);
/// Throws an InputError unless the struct's members are those for its kind of sample.
void check_members(const Family& family, bool needs_check);

/// Defined by the catalogue.
const Family& built_in_family(std::string_view name);
Params read_params(const Description& description, void* object);
void write_params(const Description& description, const Params& params, void* object);

}  // namespace erasure

/// The Family of a distribution's struct. It is unconstrained, since g++ and clang would mangle a
/// constraint differently.
template <class Struct>
const Family& family_of();

namespace erasure {

template <class Struct>
Struct with(const Params& params) {
  Struct object;
  write_params(family_of<Struct>().description, params, &object);
  return object;
}

template <class Struct>
Attempt trace(const Params& params, const AnyDraws& draws) {
  if (real_for(draws.dtype()) == DType::f64) {
    return Attempt(with<Struct>(params)(Draws<double>(draws)));
  }
  return Attempt(with<Struct>(params)(Draws<float>(draws)));
}

template <class Struct>
void trace_row(const Params& params, const Row& row, DType dtype) {
  if (real_for(dtype) == DType::f64) {
    with<Struct>(params).template fill_row<double>(row);
  } else {
    with<Struct>(params).template fill_row<float>(row);
  }
}

/// A hand-written `is_valid` is one more constraint in a kernel. The host calls `check` instead.
template <class Real, class Struct>
void constrain_as(const Struct& object, const Constraints<Real>& constraints) {
  if constexpr (requires { object.constrain(constraints); }) {
    object.constrain(constraints);
  }
  if constexpr (requires { &Struct::template is_valid<Real>; }) {
    if (!constraints.is_on_host()) {
      constraints.require(object.template is_valid<Real>(constraints.dtype()), "");
    }
  }
}

template <class Struct>
void constrain(const Params& params, const AnyConstraints& constraints) {
  if (real_for(constraints.dtype()) == DType::f64) {
    constrain_as(with<Struct>(params), Constraints<double>(constraints));
  } else {
    constrain_as(with<Struct>(params), Constraints<float>(constraints));
  }
}

template <class Struct>
Family make_family() {
  static_assert(!requires { &Struct::is_valid; }, "is_valid must be a template on Real");
  static_assert(!requires { &Struct::template check<float>; }, "check must not be a template");
  Struct defaults;
  const std::size_t size = std::is_empty_v<Struct> ? 0 : sizeof(Struct);
  Family family{.description = checked(Struct::describe(), &defaults, size)};
  family.defaults = read_params(family.description, &defaults);
  if constexpr (requires { &Struct::template fill_row<float>; }) {
    family.trace_row = trace_row<Struct>;
  } else {
    family.trace = trace<Struct>;
  }
  if constexpr (requires { &Struct::check; }) {
    family.check = [](const Params& params, DType dtype) { with<Struct>(params).check(dtype); };
  }
  constexpr bool has_is_valid = requires { &Struct::template is_valid<float>; };
  constexpr bool has_constrain = requires(const Struct& object, const AnyConstraints& any) {
    object.constrain(Constraints<float>(any));
    object.constrain(Constraints<double>(any));
  };
  static_assert(has_constrain || !(
                                     requires { &Struct::constrain; } ||
                                     requires { &Struct::template constrain<float>; }),
                "constrain must be const, and take a const Constraints<Real>& for any Real");
  if constexpr (has_is_valid || has_constrain) {
    family.constrain = constrain<Struct>;
  }
  if constexpr (requires { &Struct::resolve; }) {
    family.resolve = [](const Params& params) { return with<Struct>(params).resolve(); };
  }
  if constexpr (requires(const Struct& object) {
                  { object.spread() } -> std::same_as<Spread>;
                }) {
    family.spread = [](const Params& params) { return with<Struct>(params).spread(); };
  }
  if constexpr (requires(const Struct& object) {
                  { object.law() } -> std::same_as<Law>;
                }) {
    family.law = [](const Params& params) { return with<Struct>(params).law(); };
  }
  check_members(family, has_is_valid && !has_constrain);
  return family;
}

}  // namespace erasure

template <class Struct>
const Family& family_of() {
  if constexpr (requires { requires std::same_as<typename Struct::BuiltIn, Struct>; }) {
    // Use the library's copy, so that the sampler is compiled once and bundles recognise it.
    static const Family& family = erasure::built_in_family(Struct::describe().name);
    return family;
  } else {
    // Never destroyed, so that it can be used at exit and no later plugin reuses its address.
    static const auto& family = *new Family(erasure::make_family<Struct>());
    return family;
  }
}

template <DistributionStruct Struct>
Distribution::Distribution(Struct distribution)
    : family_(&family_of<Struct>()),
      params_(erasure::read_params(family_->description, &distribution)) {
  for (std::size_t place = 0; place < params().size(); ++place) {
    settle(place);
  }
}

}  // namespace variate
