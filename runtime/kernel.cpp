#include "variate/runtime/kernel.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "variate/ir/float_mode.hpp"
#include "variate/ir/passes/bounds_checks.hpp"
#include "variate/ir/suggest.hpp"
#include "variate/runtime/backend.hpp"
#include "variate/runtime/device.hpp"
#include "variate/runtime/exit.hpp"
#include "variate/runtime/inspect/pass_dump.hpp"
#include "variate/runtime/per_thread.hpp"

namespace variate {
namespace {

constexpr u64 max_workgroups = 0x7fffffff;

std::string describe(bool is_buffer, DType dtype) {
  return fmt::format("a {} of {}", is_buffer ? "buffer" : "scalar", name_of(dtype));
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
  const std::size_t wanted =
      program.parameters.size() - (program.grid_parameter ? 3 : 0) - (has_report ? 1 : 0);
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
      const runtime::PassDump dump(*program, backend->info().name);
      Loaded fresh{backend};
      fresh.executable.reset(backend->load(*program).release());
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

  std::shared_ptr<const ir::Program> program;
  /// For a checked kernel: what its report may name.
  std::optional<std::vector<ir::Instruction>> accesses;
  std::mutex mutex;
  std::map<const runtime::Backend*, Loaded> loaded;
};

Kernel::Kernel(std::shared_ptr<const ir::Program> program) : state_(std::make_shared<State>()) {
  state_->program = std::move(program);
}

const ir::Program& Kernel::program() const {
  return *state_->program;
}

Kernel Kernel::checked() const {
  if (state_->accesses) {
    return *this;
  }
  ir::CheckedProgram guarded = ir::add_bounds_checks(program());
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
}

void Kernel::launch(const std::shared_ptr<runtime::Backend>& backend, Extent invocations,
                    std::span<const runtime::Argument> arguments) const {
  check_count(program(), state_->accesses.has_value(), arguments.size());
  const Extent grid = grid_for(program(), invocations);
  if (const std::optional<std::size_t> place = program().grid_parameter) {
    // Kept, so that a warm launch allocates nothing.
    auto& all = runtime::per_thread<Kernel, std::vector<runtime::Argument>>();
    const auto count = [](u64 workgroups) {
      return runtime::Argument::scalar(static_cast<u32>(workgroups));
    };
    all.assign(arguments.begin(), arguments.end());
    all.insert(all.begin() + static_cast<std::ptrdiff_t>(*place),
               {count(grid.x), count(grid.y), count(grid.z)});
    arguments = all;
  }
  check_arguments(program(), *backend, arguments);
  const u64 workgroups = grid.x * grid.y * grid.z;
  const ir::DefaultFloatMode float_mode;
  if (workgroups > 0 && state_->accesses) {
    state_->launch_checked(backend, workgroups, arguments);
  } else if (workgroups > 0) {
    state_->load(backend).launch(workgroups, arguments);
  }
}

}  // namespace variate
