#pragma once

#include <array>
#include <functional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "variate/ir/front/line.hpp"

/// Internal: how functions that take a Value, a Line, or a pair, tuple or array of them, pass it to
/// their untyped halves.
namespace variate::ir {

using Values = std::vector<AnyValue>;

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
Values flatten(const T& group, SourceLine where = SourceLine::here()) {
  if constexpr (std::same_as<T, Values>) {
    return group;
  } else if constexpr (std::same_as<T, AnyValue>) {
    return {group};
  } else if constexpr (TupleLike<T>) {
    Values all;
    const auto append = [&](const Values& some) {
      all.insert(all.end(), some.begin(), some.end());
    };
    std::apply([&](const auto&... each) { (append(flatten(each, where)), ...); }, group);
    return all;
  } else {
    return {group.read(where).any()};
  }
}

/// The group with each Var and element of an array replaced by its value.
template <class T>
auto read_all(const T& group, SourceLine where) {
  if constexpr (requires { group.read(where); }) {
    return group.read(where);
  } else if constexpr (requires { group.second; }) {
    return std::pair{read_all(group.first, where), read_all(group.second, where)};
  } else if constexpr (TupleLike<T>) {
    const auto read_each = [&](const auto&... each) {
      if constexpr (requires { group.size(); }) {
        return std::array<decltype(read_all(group[0], where)), sizeof...(each)>{
            read_all(each, where)...};
      } else {
        return std::tuple<decltype(read_all(each, where))...>{read_all(each, where)...};
      }
    };
    return std::apply(read_each, group);
  } else {
    return group;
  }
}

template <class T>
using ValuesOf = decltype(read_all(std::declval<const T&>(), SourceLine()));

/// Makes a group from the first of `rest`, and drops those from it.
template <class T>
T take_front(std::span<const AnyValue>& rest) {
  if constexpr (std::same_as<T, Values>) {
    const std::span all = std::exchange(rest, {});
    return {all.begin(), all.end()};
  } else if constexpr (TupleLike<T>) {
    const auto take_each = [&]<std::size_t... k>(std::index_sequence<k...>) {
      // Braces, unlike a call's parentheses, are evaluated from left to right.
      return T{take_front<std::tuple_element_t<k, T>>(rest)...};
    };
    return take_each(std::make_index_sequence<std::tuple_size_v<T>>());
  } else {
    return T(std::exchange(rest, rest.subspan(1)).front());
  }
}

template <class T>
T unflatten(std::span<const AnyValue> values) {
  return take_front<T>(values);
}

/// A Var for each of the values.
class Locals {
 public:
  explicit Locals(Values initial);

  Values read() const;
  void write(const Values& values) const;
  void write(std::size_t number, AnyValue value) const;

 private:
  Values locals_;
};

/// An associative operation. Its first operand stands for the earlier elements.
using Combine = std::function<Values(const Values&, const Values&)>;

template <class T, class Function>
Combine erase_types(Function function) {
  return [combine = std::move(function)](const Values& a, const Values& b) {
    return flatten(T(combine(unflatten<T>(a), unflatten<T>(b))));
  };
}

/// A `select` for each of the values.
Values choose(Value<bool> condition, const Values& if_true, const Values& if_false);

/// Combines the items in a balanced tree of neighbours: 0 with 1, 2 with 3, and then those results.
Values combine_in_pairs(std::vector<Values> items, const Combine& combine);

/// Makes each value from its scalars' 32-bit words, after `change` has replaced each word.
Values map_words(const Values& values, const std::function<Value<u32>(Value<u32>)>& change);

/// The words of a scalar: two for 64 bits, the low one first, and otherwise one.
std::vector<Value<u32>> to_words(AnyValue scalar);
/// A narrow value is taken from the low bits of its word.
AnyValue from_words(DType dtype, std::span<const Value<u32>> words);

inline int words_in(DType dtype) {
  return size_of(dtype) == 8 ? 2 : 1;
}

/// The scalars of a line, or a scalar alone.
Values elements_of(AnyValue line);

}  // namespace variate::ir
