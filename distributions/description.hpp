#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "variate/distributions/param.hpp"

namespace variate {

/// What a parameter may be. NaN is never in range.
struct Range {
  enum class Kind : u8 { real, whole, choice, weights };

  /// Completes "must be ...".
  std::string_view text;
  double low;
  double high;
  bool excludes_low = false;
  Kind kind = Kind::real;
  /// A choice is the comptime place of its name here, or -1 for the default.
  std::span<const std::string_view> choices = {};

  bool contains(Number x) const;
};

namespace range {

inline constexpr double largest = std::numeric_limits<double>::max();
inline constexpr Range finite{"finite", -largest, largest};
inline constexpr Range non_negative{"finite and 0 or more", 0, largest};
inline constexpr Range positive{"finite and above 0", 0, largest, true};
inline constexpr Range probability{"from 0 to 1", 0, 1};
inline constexpr Range whole{"a whole number of at most 64 bits", -0x1p63, 0x1p64, false,
                             Range::Kind::whole};
inline constexpr Range weights{"a list of numbers, each finite and 0 or more", 0, largest, false,
                               Range::Kind::weights};

constexpr Range one_of(std::span<const std::string_view> names) {
  return {"one of its choices", -1,   static_cast<double>(names.size()) - 1, false,
          Range::Kind::choice,  names};
}

}  // namespace range

/// One Param of a distribution's struct. Its default is the member's own.
struct ParamInfo {
  template <class Distribution>
  ParamInfo(std::string param_name, Param Distribution::* member, Range allowed = range::finite,
            std::string param_meaning = {})
      : name(std::move(param_name)),
        range(allowed),
        meaning(std::move(param_meaning)),
        locate([member](void* object) { return &(static_cast<Distribution*>(object)->*member); }) {}

  std::string name;
  Range range;
  std::string meaning;
  /// Finds the member in an object of the distribution's struct.
  std::function<Param*(void*)> locate;
};

/// What a distribution yields, which settles its dtypes.
enum class Output : u8 {
  real,   // any float; f32 by default
  count,  // any integer or float; i32 by default
  flag,   // any dtype; bool by default
  word,   // any integer; the engine's word by default
};

/// How many bits of the engine's sequence each element owns: a power of two from 8 to 128.
using OwnBits = int (*)(DType dtype);

/// Room for `count` draws of the Real's width, as far as 128 bits go.
template <int count>
int own_draws(DType dtype) {
  const int bits = count * (size_of(dtype) == 8 ? 64 : 32);
  return bits < 128 ? bits : 128;
}

/// What a distribution's `describe()` returns: all that a front end needs to know of it.
struct Description {
  std::string name;
  std::vector<ParamInfo> params = {};
  std::string summary = {};
  std::string support = {};
  std::string method = {};
  Output output = Output::real;
  OwnBits own_bits = own_draws<1>;
};

}  // namespace variate
