#pragma once

#include <map>
#include <memory>
#include <string>

#include <nanobind/nanobind.h>

#include "tools/python/binding/elementwise_work.hpp"
#include "tools/python/binding/loans.hpp"

namespace variate::python {

/// Stands for an array of which only the shape and the dtype are known.
struct Outline {
  Shape shape;
  DType dtype;
};

/// A number that has a dtype of its own, as a scalar of NumPy's has.
struct TypedNumber {
  runtime::Argument number;
};

/// A Python function, traced for one signature.
struct Specialization {
  /// `function` only borrows it, since copies of that are destroyed without the GIL.
  nb::object body;
  Elementwise function;
  std::vector<DType> results;
};

/// The arguments of one call of a Python function.
class ElementArguments {
 public:
  /// What a parameter's annotation asks for, or `weak` for a Python number that JAX traces.
  enum class Role : char { any = ' ', real = 'f', comptime = 'c', weak = 'w' };

  /// With `copies`, its arrays are on the host, and are only read there.
  ElementArguments(Loans& loans, bool has_key, bool copies = false);

  /// Takes a Python number, a TypedNumber, an Outline or an array, or anything if it is comptime.
  void add(nb::handle value, Role role, const char* name);
  /// For an array that has been borrowed already.
  void add(const AnyTensor& tensor);
  /// Draws are in float64 if any input or output is.
  void note(DType dtype) { is_double_ = is_double_ || dtype == DType::f64; }

  std::vector<MapInput>& inputs() { return inputs_; }

 private:
  friend class ElementFunction;

  Loans& loans_;
  bool copies_;
  std::vector<MapInput> inputs_;
  /// A letter for each argument, which variate/_element_tracer.py reads.
  std::string kinds_;
  std::vector<nb::handle> comptime_;
  bool is_double_ = false;
};

/// A Python function and its specializations, which it drops when a global changes. The GIL guards
/// it.
class ElementFunction {
 public:
  explicit ElementFunction(nb::object tracer);

  bool takes_key() const { return takes_key_; }
  std::shared_ptr<Specialization> specialize(const ElementArguments& arguments);

 private:
  std::string signature_of(const ElementArguments& arguments);
  std::shared_ptr<Specialization> trace(const ElementArguments& arguments) const;

  nb::object tracer_;
  bool takes_key_;
  nb::object watch_;
  /// A number for each comptime value that has been seen.
  nb::dict comptime_numbers_;
  std::map<std::string, std::shared_ptr<Specialization>> known_;
};

/// The shape of a call's results: the one that is asked for, or else that of the inputs, or else
/// that of the keys. Throws an InputError if they do not agree.
Shape shape_of(const Specialization& traced, const std::vector<MapInput>& inputs,
               const std::optional<Shape>& keys, const std::optional<Shape>& asked);

/// A tensor of that layout, whose memory must not be touched. Those of different numbers do not
/// overlap.
AnyTensor stand_in(const AnyTensor& tensor, std::size_t number);
AnyTensor stand_in(const Outline& outline, std::size_t number);

}  // namespace variate::python
