#include "variate/runtime/core/kernel.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "variate/ir/passes/bounds_checks.hpp"
#include "variate/ir/passes/diagnostics.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/compile/pass_dump.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/core/device.hpp"
#include "variate/runtime/support/exit.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate {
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

/// The workgroups along each axis.
Extent grid_for(const ir::Program& program, Extent invocations) {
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

void check_count(const ir::Program& program, bool has_report, std::size_t given) {
  const std::size_t wanted = program.parameters.size() - (program.grid_parameter ? 3 : 0) -
                             (program.error_parameter ? 1 : 0) - (has_report ? 1 : 0);
  if (given != wanted) {
    throw InputError(fmt::format("the kernel {} takes {} arguments, but was given {}",
                                 in_quotes(program.name()), wanted, given));
  }
}

void check_arguments(const ir::Program& program, const runtime::Backend& backend,
                     std::span<const runtime::Argument> arguments) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const ir::Parameter& parameter = program.parameters[k];
    const runtime::Argument& argument = arguments[k];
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

}  // namespace

struct Kernel::State {
  struct Loaded {
    std::shared_ptr<runtime::Backend> backend;
    std::unique_ptr<runtime::Executable, runtime::DeleteUnlessExiting> executable;
  };

  const runtime::Executable& load(const std::shared_ptr<runtime::Backend>& backend) {
    const std::scoped_lock lock(mutex);
    auto found = loaded.find(backend.get());
    if (found == loaded.end()) {
      const bool checks_all = backend->info().kind == DeviceKind::interpreter;
      const runtime::PassDump dump(*program, backend->info().name);
      Loaded fresh{backend};
      fresh.executable.reset(backend->load(checks_all ? *traced : *program).release());
      found = loaded.emplace(backend.get(), std::move(fresh)).first;
    }
    return *found->second.executable;
  }

  void launch_checked(const std::shared_ptr<runtime::Backend>& backend, u64 workgroups,
                      std::span<const runtime::Argument> given) {
    const Buffer<u32> words = Device(backend).empty<u32>(ir::BoundsReport().size());
    words.write(ir::BoundsReport());
    std::vector<runtime::Argument> arguments(given.begin(), given.end());
    arguments.push_back(words.argument());
    load(backend).launch(workgroups, arguments);

    if (const std::vector<u32> report = words.read(); report[0] != 0) {
      const ir::Instruction& access = accesses->at(report[0] - 1);
      const u64 size = ir::uses_shared_array(access.op) ? program->shared[access.immediate].size
                                                        : arguments[access.immediate].size;
      throw ir::out_of_range(*program, access, report[1] | u64{report[2]} << 32, size);
    }
  }

  /// The interpreter runs `traced`, other devices compile `program`, and `shown` is emitted.
  ir::SharedProgram traced;
  ir::SharedProgram program;
  ir::SharedProgram shown;
  runtime::ErrorReport bad_draw;
  /// The memory accesses of a checked kernel, which its report refers to by number.
  std::optional<std::vector<ir::Instruction>> accesses;
  std::mutex mutex;
  std::map<const runtime::Backend*, Loaded> loaded;
};

Kernel::Kernel(std::shared_ptr<const ir::Program> program) : state_(std::make_shared<State>()) {
  state_->traced = std::move(program);
  state_->program = ir::without_index_checks(state_->traced);
  state_->shown = ir::without_error_flag(state_->program);
  if (state_->program->error_parameter) {
    state_->bad_draw = runtime::ErrorReport({fmt::format(
        "a draw in the kernel {} failed: its parameters were out of range or did not suit its "
        "dtype, its sampler never accepted, or its stream or index was beyond its engine's; fix "
        "that, or set allows_markers in the kernel's header",
        in_quotes(state_->program->name()))});
  }
}

const ir::Program& Kernel::program() const {
  return *state_->shown;
}

const ir::Program& Kernel::program_for_device() const {
  return *state_->program;
}

Kernel Kernel::checked() const {
  if (state_->accesses) {
    return *this;
  }
  ir::CheckedProgram guarded = ir::add_bounds_checks(*state_->traced);
  Kernel kernel(std::make_shared<const ir::Program>(std::move(guarded.program)));
  kernel.state_->accesses = std::move(guarded.accesses);
  return kernel;
}

std::string Kernel::parameter_name(const KernelHeader& header, std::size_t place) {
  return place < header.parameters.size() ? header.parameters[place] : fmt::format("arg{}", place);
}

void Kernel::prepare(const std::shared_ptr<runtime::Backend>& backend) const {
  const ir::DefaultFloatMode float_mode;
  state_->load(backend);
  if (state_->program->error_parameter) {
    backend->error_flags().argument(state_->bad_draw);
  }
}

void Kernel::launch(const std::shared_ptr<runtime::Backend>& backend, Extent invocations,
                    std::span<const runtime::Argument> arguments) const {
  const ir::Program& program = *state_->program;
  check_count(program, state_->accesses.has_value(), arguments.size());
  check_axes(program, invocations);
  const Extent grid = grid_for(program, invocations);
  runtime::ErrorFlags& errors = backend->error_flags();
  errors.poll();
  if (program.grid_parameter || program.error_parameter) {
    // The vector is reused, so that a warm launch allocates nothing.
    auto& all = runtime::per_thread<Kernel, std::vector<runtime::Argument>>();
    const auto count = [](u64 workgroups) {
      return runtime::Argument::scalar(static_cast<u32>(workgroups));
    };
    all.assign(arguments.begin(), arguments.end());
    if (const std::optional<std::size_t> place = program.grid_parameter) {
      all.insert(all.begin() + static_cast<std::ptrdiff_t>(*place),
                 {count(grid.x), count(grid.y), count(grid.z)});
    }
    if (program.error_parameter) {
      all.push_back(errors.argument(state_->bad_draw));
    }
    arguments = all;
  }
  check_arguments(program, *backend, arguments);
  const u64 workgroups = grid.x * grid.y * grid.z;
  const ir::DefaultFloatMode float_mode;
  if (workgroups > 0 && state_->accesses) {
    state_->launch_checked(backend, workgroups, arguments);
  } else if (workgroups > 0) {
    state_->load(backend).launch(workgroups, arguments);
  }
  if (program.error_parameter) {
    errors.poll();  // Some devices have already run it.
  }
}

}  // namespace variate
