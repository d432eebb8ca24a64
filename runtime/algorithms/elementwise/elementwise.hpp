#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/values.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {

class Mapped;

namespace runtime {

struct Profile;

/// Internal: hands the inputs of one element to the parameters of an Elementwise, in order.
class ElementReader {
 public:
  ElementReader(std::string_view name, std::span<const AnyValue> inputs,
                std::function<Value<u64>()> index)
      : name_(name), inputs_(inputs), index_(std::move(index)) {}

  /// The next input, converted if a dtype is given.
  AnyValue next(std::optional<DType> dtype = std::nullopt);
  /// The next input, which must be half of a key.
  Value<u64> next_of_key();
  ir::Values rest();
  Value<u64> index() const { return index_(); }

  /// What each input was converted to. Throws an InputError unless all have been read.
  const std::vector<std::optional<DType>>& finish() const;

  template <class Parameter>
  Parameter read() {
    if constexpr (std::same_as<Parameter, AnyValue>) {
      return next();
    } else if constexpr (std::same_as<Parameter, ir::Values>) {
      return rest();
    } else if constexpr (requires { Parameter::of_element(*this); }) {
      return Parameter::of_element(*this);
    } else {
      using Number = typename decltype(std::declval<Parameter>().comptime())::value_type;
      return Parameter(next(dtype_of<Number>()));
    }
  }

 private:
  std::string_view name_;
  std::span<const AnyValue> inputs_;
  std::function<Value<u64>()> index_;
  std::vector<std::optional<DType>> conversions_;
};

using ElementBody = std::function<ir::Values(ElementReader&)>;

}  // namespace runtime

/// A parameter of an Elementwise that takes no input: the element's row-major index in the whole
/// array.
struct ElementIndex : Value<u64> {
  /// Internal.
  static ElementIndex of_element(runtime::ElementReader& reader) { return {reader.index()}; }
};

/// One input of an Elementwise: a tensor, which broadcasts as in NumPy, or a number.
class MapInput {  // NOLINT(bugprone-exception-escape): its variant always holds a value.
 public:
  MapInput(AnyTensor tensor) : source_(std::move(tensor)) {}
  MapInput(const AnyBuffer& buffer) : source_(AnyTensor(buffer)) {}
  template <Scalar T>
  MapInput(T number) : source_(runtime::Argument::scalar(number)) {}
  /// Internal.
  explicit MapInput(runtime::Argument number) : source_(number) {}

  DType dtype() const { return tensor() != nullptr ? tensor()->dtype() : argument().dtype; }
  /// Null for a number.
  const AnyTensor* tensor() const { return std::get_if<AnyTensor>(&source_); }
  /// Internal: the number, or the tensor's buffer.
  runtime::Argument argument() const {
    return tensor() != nullptr ? tensor()->buffer().argument()
                               : std::get<runtime::Argument>(source_);
  }

 private:
  std::variant<runtime::Argument, AnyTensor> source_;
};

/// A function of one element of each input, for `map`, `reduce`, `scan`, `select` and `sort`. It is
/// traced and compiled for each new set of dtypes and kind of layout, so make it once and keep it,
/// and let it capture by value. Copies share the compiled kernels.
///
/// A parameter of its body is a `Value<T>`, to which an input of any dtype is converted; an
/// AnyValue, which keeps the input's dtype; a `std::vector<AnyValue>` for all further inputs; a
/// `RandomStream&` or a KeyArg, each of which takes a Key; or an ElementIndex. The body returns a
/// Value or an AnyValue, or a pair, tuple, array or `std::vector<AnyValue>` with one for each
/// output.
class Elementwise {
 public:
  template <class Lambda>
  Elementwise(std::string name, Lambda lambda, Math math = Math::exact)
      : Elementwise(erase_types(std::function(std::move(lambda))), std::move(name), math) {}
  /// Internal.
  Elementwise(runtime::ElementBody body, std::string name, Math math);

  /// The array of its results on tensors, buffers, numbers and keys. Nothing is computed yet.
  template <class... Inputs>
  Mapped operator()(const Inputs&... inputs) const;
  /// The same, for inputs whose number is chosen at run time.
  Mapped apply(std::vector<MapInput> inputs) const;

  const std::string& name() const;
  Math math() const;

  /// Internal: a number that no other Elementwise has.
  u64 id() const;
  /// Internal.
  const runtime::ElementBody& body() const;
  /// Internal: what a trial trace has shown for inputs of these dtypes. It lives as long as this
  /// does.
  const runtime::Profile& profile(std::span<const MapInput> inputs) const;

 private:
  struct State;

  template <class Result, class... Parameters>
  static runtime::ElementBody erase_types(std::function<Result(Parameters...)> typed) {
    return [typed](runtime::ElementReader& reader) {
      // Braces, unlike a call's parentheses, are evaluated from left to right.
      std::tuple<std::decay_t<Parameters>...> parameters{
          reader.read<std::decay_t<Parameters>>()...};
      reader.finish();
      const auto run = [&](auto&... each) { return typed(static_cast<Parameters&&>(each)...); };
      return ir::flatten(std::apply(run, parameters));
    };
  }

  std::shared_ptr<State> state_;
};

/// An array that is never stored: an Elementwise with its inputs. An algorithm computes each
/// element where it needs it. A tensor or a buffer converts to one, and so do several in braces.
class Mapped {
 public:
  Mapped(const AnyTensor& tensor);
  Mapped(const AnyBuffer& buffer) : Mapped(AnyTensor(buffer)) {}
  Mapped(std::initializer_list<AnyTensor> tensors);
  /// Throws an InputError if the inputs do not suit the function, or do not broadcast together.
  Mapped(Elementwise function, std::vector<MapInput> inputs);

  /// The same array with this shape, to which the inputs must broadcast. A function that has no
  /// tensor among its inputs needs one, except in `map`, which takes the output's.
  Mapped over(const Shape& shape) const;
  /// The same array as part of a larger one, which decides each element's index and random stream.
  Mapped within(const Shard& shard) const;
  /// The same array with its indices counted from `first`.
  Mapped from(u64 first) const;
  /// The same array with its indices starting anew at each place along its first `axes` axes, as
  /// those of a fill do under a key for each row.
  Mapped in_rows(std::size_t axes) const;

  const Shape& shape() const { return shape_; }
  /// The dtype of each result.
  const std::vector<DType>& dtypes() const;

  /// Internal.
  const Elementwise& function() const { return function_; }
  /// Internal.
  std::span<const MapInput> inputs() const { return inputs_; }
  /// Internal.
  const runtime::Profile& profile() const { return *profile_; }
  /// Internal.
  const std::optional<Shard>& shard() const { return shard_; }
  /// Internal.
  u64 first() const { return first_; }
  /// Internal.
  std::size_t row_axes() const { return row_axes_; }
  /// Internal: another function and inputs, in the same place in the whole array.
  Mapped with(Elementwise function, std::vector<MapInput> inputs) const;

 private:
  Elementwise function_;
  std::vector<MapInput> inputs_;
  const runtime::Profile* profile_;
  Shape shape_;
  std::optional<Shard> shard_;
  u64 first_ = 0;
  std::size_t row_axes_ = 0;
};

namespace runtime {

/// Internal: appends the inputs that one C++ argument stands for. A key has an overload of its own.
template <std::convertible_to<MapInput> Input>
void append_inputs(std::vector<MapInput>& all, const Input& input) {
  all.emplace_back(input);
}

/// Internal: the array whose results are those tensors.
Mapped zip(std::span<const AnyTensor> tensors);

}  // namespace runtime

template <class... Inputs>
Mapped Elementwise::operator()(const Inputs&... inputs) const {
  using runtime::append_inputs;
  std::vector<MapInput> all;
  all.reserve(sizeof...(inputs) + 1);
  (append_inputs(all, inputs), ...);
  return apply(std::move(all));
}

}  // namespace variate
