#pragma once

#include <functional>
#include <span>
#include <vector>

#include "variate/ir/front/any_array.hpp"
#include "variate/runtime/core/argument.hpp"

namespace variate::runtime {

/// This thread's storage for a launch's arguments, which is reused so that a warm call allocates
/// nothing.
std::vector<Argument>& spare_arguments();

/// The parameters of a kernel. Each member declares one in the kernel being traced, and keeps the
/// rule that computes its argument from a `Launch`, so the two cannot get out of step.
template <class Launch>
class ArgumentList {
 public:
  using Rule = std::function<Argument(const Launch&)>;

  template <Scalar T, class Get>
  Value<T> scalar(std::string_view name, const Get& get) {
    const auto rule = [get](const Launch& launch) {
      return Argument::scalar(static_cast<T>(get(launch)));
    };
    return declare<Value<T>>(name, rule);
  }

  /// For a type that declares one parameter, such as `In<u32>`.
  template <class Parameter>
  Parameter declare(std::string_view name, Rule rule) {
    add(std::move(rule));
    return Parameter::declare(name);
  }

  AnyValue any_scalar(std::string_view name, DType dtype, Rule rule) {
    add(std::move(rule));
    return ir::declare_argument(name, dtype);
  }

  AnyArray buffer(std::string_view name, DType dtype, Access access, Rule rule) {
    add(std::move(rule));
    return AnyArray::buffer(name, dtype, access);
  }

  /// Computes the arguments. They last until this thread's next call.
  std::span<const Argument> bind(const Launch& launch) const {
    // A rule may run a signal handler, and so another call on this thread. So the thread's vector
    // is taken away while it is being filled.
    std::vector<Argument>& spare = spare_arguments();
    std::vector<Argument> arguments = std::move(spare);
    arguments.clear();
    arguments.reserve(256);
    for (const Rule& rule : rules_) {
      arguments.push_back(rule(launch));
    }
    spare = std::move(arguments);
    return spare;
  }

 protected:
  /// Returns the parameter's number.
  std::size_t add(Rule rule) {
    rules_.push_back(std::move(rule));
    return rules_.size() - 1;
  }

 private:
  std::vector<Rule> rules_;
};

}  // namespace variate::runtime
