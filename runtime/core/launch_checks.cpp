#include "variate/runtime/core/launch_checks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/ir/support/suggest.hpp"

namespace variate::runtime {
namespace {

constexpr u64 max_workgroups = 0x7fffffff;

std::string describe(bool is_buffer, DType dtype) {
  return fmt::format("a {} of {}", is_buffer ? "buffer" : "scalar", dtype_text(dtype));
}

void check_axes(const ir::Program& program, Extent invocations) {
  const int axis = static_cast<int>(program.grid_use.axis);
  if (axis >= invocations.axes) {
    throw KernelError(
        program.grid_use.where,
        fmt::format("the kernel {} reads its place along {}, but its launch has no count for that "
                    "axis; give {}, with 1 for an axis that is not needed",
                    in_quotes(program.name()), "xyz"[axis], axis == 1 ? "{x, y}" : "{x, y, z}"));
  }
}

bool is_stride(const ir::Parameter& parameter) {
  return parameter.role == ir::Role::stride || parameter.role == ir::Role::last_stride;
}

/// A Tensor stands for several arguments, so one that is missing or misplaced upsets the count.
std::string tensor_advice(const ir::Program& program, std::span<const Argument> given) {
  const std::span<const ir::Parameter> wanted = program.parameters;
  const auto fits = [](const ir::Parameter& parameter, const Argument& argument) {
    return parameter.is_buffer() == (argument.owner != nullptr) &&
           (parameter.role == ir::Role::none || parameter.is_buffer() ||
            parameter.dtype == argument.dtype);
  };
  std::size_t tensor = std::ranges::mismatch(wanted, given, fits).in1 - wanted.begin();
  if (tensor == wanted.size() || wanted[tensor].role == ir::Role::none ||
      wanted[tensor].is_buffer()) {
    const bool has_spare_strides = std::ranges::count(given, DType::i64, &Argument::dtype) >
                                   std::ranges::count(wanted, DType::i64, &ir::Parameter::dtype);
    return has_spare_strides ? "; a Tensor needs a TensorView of its rank, and for an In or an Out "
                               "pass its buffer()"
                             : "";
  }
  while (wanted[tensor].role != ir::Role::tensor) {
    --tensor;
  }
  const auto strides =
      std::ranges::find_if(wanted.subspan(tensor + 1),
                           [](const ir::Parameter& each) { return each.role != ir::Role::extent; });
  const auto rank = std::find_if_not(strides, wanted.end(), is_stride) - strides;
  return fmt::format(
      "; {} is a TensorView, so pass a Tensor of rank {} and not a Buffer, as in "
      "Tensor<T, {}>(buffer, shape)",
      in_quotes(wanted[tensor].name), rank, rank);
}

}  // namespace

Extent grid_for(const ir::Program& program, Extent invocations) {
  check_axes(program, invocations);
  if (invocations.x == 0 || invocations.y == 0 || invocations.z == 0) {
    return 0;
  }
  const Extent shape = program.workgroup_shape;
  const Extent grid((invocations.x - 1) / shape.x + 1, (invocations.y - 1) / shape.y + 1,
                    (invocations.z - 1) / shape.z + 1);
  if (grid.x > max_workgroups / grid.y / grid.z) {
    throw InputError(
        fmt::format("this launch of {} needs more than {} workgroups; give each "
                    "invocation more work",
                    in_quotes(program.name()), max_workgroups));
  }
  return grid;
}

void check_count(const ir::Program& program, bool has_report, std::span<const Argument> given) {
  const std::size_t wanted = program.parameters.size() - (program.grid_parameter ? 3 : 0) -
                             (program.log_parameter ? 1 : 0) - (program.error_parameter ? 1 : 0) -
                             (has_report ? 1 : 0);
  if (given.size() != wanted) {
    throw InputError(fmt::format("the kernel {} takes {} arguments, but was given {}{}",
                                 in_quotes(program.name()), wanted, given.size(),
                                 tensor_advice(program, given)));
  }
}

void check_arguments(const ir::Program& program, const Backend& backend,
                     std::span<const Argument> arguments) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const ir::Parameter& parameter = program.parameters[k];
    const Argument& argument = arguments[k];
    const bool is_buffer = argument.owner != nullptr;
    const auto subject = [&] {
      return fmt::format("argument {} of the kernel {}", in_quotes(parameter.name),
                         in_quotes(program.name()));
    };
    if (is_buffer != parameter.is_buffer() || argument.dtype != parameter.dtype) {
      throw InputError(fmt::format("{} must be {}, not {}; give it exactly that type", subject(),
                                   describe(parameter.is_buffer(), parameter.dtype),
                                   describe(is_buffer, argument.dtype)));
    }
    if (is_buffer && argument.owner != &backend &&
        argument.owner->info().name == backend.info().name) {
      throw InputError(
          fmt::format("{} is a buffer of another device, a {} that was opened with other "
                      "options; make it on the device that launches",
                      subject(), backend.info().name));
    }
    if (is_buffer && argument.owner != &backend) {
      throw InputError(
          fmt::format("{} is a buffer of another device ({}); make it on the device "
                      "that launches ({})",
                      subject(), argument.owner->info().name, backend.info().name));
    }
  }
}

}  // namespace variate::runtime
