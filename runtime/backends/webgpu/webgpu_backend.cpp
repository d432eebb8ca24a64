#include "variate/runtime/backends/webgpu/webgpu_backend.hpp"

#include <algorithm>
#include <list>

#include <fmt/core.h>
#include <unistd.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/backends/webgpu/pipeline.hpp"
#include "variate/runtime/compile/cache/tiered_cache.hpp"
#include "variate/runtime/core/float_probe.hpp"

namespace variate::runtime {
namespace {

using namespace webgpu;

DeviceInfo describe(int index) {
  const Adapter& adapter = adapters()[index];
  return {.name = index == 0 ? "webgpu" : fmt::format("webgpu:{}", index),
          .kind = DeviceKind::gpu,
          .description = adapter.description,
          .architecture = "wgsl",
          .is_software = adapter.type == AdapterType::cpu,
          .has_f64 = false};
}

codegen::WgslLimits kernel_limits(const Limits& limits) {
  return {.workgroup_size = std::min(limits.workgroup_size, limits.workgroup_shape[0]),
          .shared_bytes = limits.shared_bytes,
          .storage_buffers = std::min(limits.storage_buffers, limits.bindings_per_group - 1)};
}

/// A kernel is compiled again for each way in which its buffers come to be shared or paged.
class WebGpuExecutable final : public Executable {
 public:
  WebGpuExecutable(Context& context, const Limits& limits, ir::Program program,
                   codegen::Inexact inexact, bool has_int64)
      : context_(context),
        limits_(limits),
        program_(std::move(program)),
        inexact_(inexact),
        has_int64_(has_int64) {
    pipeline_for(Layout(program_, {}, limits_).placement());
  }

  ~WebGpuExecutable() override {
    const auto lock = context_.lock_quietly();
    variants_.clear();
  }

  void launch(u64 workgroups, std::span<const Argument> arguments) const override {
    const Layout layout(program_, arguments, limits_);
    const Pipeline& pipeline = pipeline_for(layout.placement());
    const auto lock = context_.lock();
    pipeline.launch(workgroups, layout);
  }

 private:
  struct Variant {
    codegen::Placement placement;
    Pipeline pipeline;
  };

  const Pipeline& pipeline_for(const codegen::Placement& placement) const {
    const std::scoped_lock own_lock(mutex_);
    const auto found = std::ranges::find(variants_, placement, &Variant::placement);
    if (found != variants_.end()) {
      return found->pipeline;
    }
    const ir::DefaultFloatMode float_mode;
    const codegen::WgslModule source =
        codegen::print_wgsl(program_, {.limits = kernel_limits(limits_),
                                       .inexact = inexact_,
                                       .placement = placement,
                                       .is_standalone = false,
                                       .has_int64 = has_int64_});
    shared_cache().compile_uncached(
        {.name = program_.name(), .source = source.text, .compiler = "wgpu", .extension = "wgsl"},
        [&] {
          const auto lock = context_.lock();
          variants_.push_back({placement, Pipeline(context_, source)});
        });
    return variants_.back().pipeline;
  }

  Context& context_;
  const Limits& limits_;
  ir::Program program_;
  codegen::Inexact inexact_;
  bool has_int64_;
  mutable std::mutex mutex_;
  mutable std::list<Variant> variants_;
};

class WebGpuBackend final : public Backend {
 public:
  explicit WebGpuBackend(int index)
      : info_(describe(index)),
        context_(Context::open(adapters()[index])),
        limits_(adapters()[index].limits),
        has_int64_(adapters()[index].has_int64) {
    const FloatBehaviour found = probe_floats(*this, DType::f32);
    inexact_ = found.inexact;
    info_.flushes_subnormals = found.flushes_subnormals;
    info_.architecture += inexact_.fma ? " with emulated fma" : "";
  }

  /// Lowers the limits on the sizes of a binding and of a buffer, and keeps to standard WGSL.
  void restrict_to(u64 binding_bytes, u64 buffer_bytes) {
    has_int64_ = false;
    limits_.storage_binding_bytes = std::min(limits_.storage_binding_bytes, binding_bytes);
    limits_.buffer_bytes = std::min(limits_.buffer_bytes, buffer_bytes);
  }

  const DeviceInfo& info() const override { return info_; }

  Abilities abilities() const override { return {.stores_lines = false}; }

  std::unique_ptr<Memory> allocate(u64 bytes) override {
    // A software driver would promise any amount, and the process be killed on using it.
    const auto installed = static_cast<u64>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    if (info_.is_software && bytes > installed) {
      throw Error(
          fmt::format("{} is out of memory: {} MiB are wanted and the machine has {}; work "
                      "in smaller parts",
                      info_.name, bytes >> 20, installed >> 20));
    }
    return std::make_unique<BlockMemory>(context_, bytes, limits_);
  }

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    return std::make_unique<WebGpuExecutable>(context_, limits_, program, inexact_, has_int64_);
  }

  void synchronize() override {
    const auto lock = context_.lock();
    context_.synchronize();
  }

 private:
  DeviceInfo info_;
  Context& context_;
  Limits limits_;
  bool has_int64_;
  codegen::Inexact inexact_;
};

}  // namespace

std::vector<DeviceInfo> list_webgpu() {
  std::vector<DeviceInfo> devices(adapters().size());
  for (int index = 0; index < std::ssize(devices); ++index) {
    devices[index] = describe(index);
  }
  return devices;
}

std::shared_ptr<Backend> open_webgpu(int index, const DeviceOptions& /*options*/) {
  check_device_index("webgpu", index, adapters().size());
  return std::make_shared<WebGpuBackend>(index);
}

std::shared_ptr<Backend> make_webgpu(u64 binding_bytes, u64 buffer_bytes) {
  auto backend = std::make_shared<WebGpuBackend>(0);
  backend->restrict_to(binding_bytes, buffer_bytes);
  return backend;
}

}  // namespace variate::runtime
