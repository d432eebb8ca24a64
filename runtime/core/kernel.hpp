#pragma once

#include <functional>
#include <memory>
#include <span>
#include <tuple>

#include "variate/ir/front/trace.hpp"
#include "variate/runtime/core/argument.hpp"

namespace variate {

/// A kernel, traced once when it is made and compiled on its first launch on each device. Copies
/// share the compiled code, which is unloaded with the last of them.
///
/// The body is a lambda whose parameters are In, Out, InOut, Value, or any other type with a static
/// `declare(name)`. A body with no parameters may declare them itself.
class Kernel {
 public:
  /// Traces `body`. Throws a KernelError, with the C++ line, if the body has a mistake.
  template <class Lambda>
  Kernel(const KernelHeader& header, const Lambda& body)
      : Kernel(trace(header, std::function(body))) {}

  /// The same, with a default header of that name.
  template <class Lambda>
  Kernel(const char* name, const Lambda& body, SourceLine where = SourceLine::here())
      : Kernel(KernelHeader{.name = name, .where = where}, body) {}

  /// Internal: wraps a finished program.
  explicit Kernel(std::shared_ptr<const ir::Program> program);

  /// Internal: the IR that is emitted and exported.
  const ir::Program& program() const;
  /// Internal: the IR that a device compiles, which also reports failed draws through an error
  /// flag.
  const ir::Program& program_for_device() const;

  /// The same kernel with a bounds check on each memory access, for finding faults on any device.
  /// Its launch waits, and throws a KernelError with the C++ line of an access that was out of
  /// range.
  Kernel checked() const;

 private:
  friend class Device;
  struct State;

  template <class... Parameters>
  static std::shared_ptr<const ir::Program> trace(const KernelHeader& header,
                                                  const std::function<void(Parameters...)>& body) {
    return ir::trace(header, [&] {
      std::size_t place = 0;
      [[maybe_unused]] const auto next_name = [&] { return parameter_name(header, place++); };
      // Braces, unlike a call's parentheses, are evaluated from left to right.
      std::tuple<std::decay_t<Parameters>...> parameters{
          std::decay_t<Parameters>::declare(next_name())...};
      std::apply(body, parameters);
    });
  }

  static std::string parameter_name(const KernelHeader& header, std::size_t place);
  void prepare(const std::shared_ptr<runtime::Backend>& backend) const;
  void launch(const std::shared_ptr<runtime::Backend>& backend, Extent invocations,
              std::span<const runtime::Argument> arguments) const;

  std::shared_ptr<State> state_;
};

}  // namespace variate
