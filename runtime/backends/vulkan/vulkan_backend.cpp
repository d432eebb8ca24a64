#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"

#include <algorithm>

#include "variate/runtime/backends/vulkan/executable.hpp"
#include "variate/runtime/backends/vulkan/memory.hpp"
#include "variate/runtime/backends/vulkan/word_kernel.hpp"
#include "variate/runtime/core/address_space.hpp"
#include "variate/runtime/core/float_probe.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate::runtime {
namespace {

using codegen::spirv::Shader;
using vulkan::api;
using vulkan::check;
using vulkan::Context;
using vulkan::Staging;
using vulkan::VulkanMemory;

constexpr u32 nvidia = 0x10de;

class VulkanBackend final : public Backend {
 public:
  VulkanBackend(std::shared_ptr<Context> context, bool portable_shaders)
      : info_(context->adapter().info),
        context_(std::move(context)),
        staging_(*context_),
        target_{.inexact_f32 = {},
                .inexact_f64 = {},
                .has_f64 = info_.has_f64,
                .controls_f32 = context_->adapter().controls_f32,
                .controls_f64 = context_->adapter().controls_f64,
                .tables_in_buffer = true} {
    const FloatBehaviour f32 = probe_floats(*this, DType::f32);
    const FloatBehaviour f64 = info_.has_f64 ? probe_floats(*this, DType::f64) : FloatBehaviour{};
    info_.flushes_subnormals = f32.flushes_subnormals || f64.flushes_subnormals;
    info_.architecture += f32.inexact.fma || f64.inexact.fma ? " with emulated fma" : "";
    target_.inexact_f32 = f32.inexact;
    target_.inexact_f64 = f64.inexact;
    if (portable_shaders) {
      target_ = {};
    }
    watch_for_exit([open = std::weak_ptr(context_)] {
      if (const std::shared_ptr<Context> still_open = open.lock()) {
        still_open->wait_quietly();
      }
    });
  }

  VulkanBackend(const VulkanBackend&) = delete;
  VulkanBackend& operator=(const VulkanBackend&) = delete;
  ~VulkanBackend() override { error_flags().release(); }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Memory> allocate(u64 bytes) override {
    return std::make_unique<VulkanMemory>(*context_, staging_, bytes);
  }

  std::unique_ptr<Memory> allocate_on_host(u64 bytes) override {
    return std::make_unique<VulkanMemory>(*context_, staging_, bytes,
                                          vulkan::Allocation::Home::host);
  }

  std::unique_ptr<Memory> borrow(void* handle, u64 bytes) override {
    if (bytes == address_space_bytes) {
      return std::make_unique<VulkanMemory>(staging_, reinterpret_cast<std::uintptr_t>(handle));
    }
    if (context_->adapter().import_alignment == 0) {
      return Backend::borrow(handle, bytes);
    }
    return std::make_unique<VulkanMemory>(*context_, staging_,
                                          std::span(static_cast<std::byte*>(handle), bytes));
  }

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    const Shader shader = codegen::spirv::print_shader(program, target_);
    if (!needs_words(program, shader)) {
      return load_shader(program, shader);
    }
    const auto load_words = [&](const ir::Program& words) {
      return load_shader(words, codegen::spirv::print_shader(words, target_));
    };
    return vulkan::load_in_words(program, load_words);
  }

  void synchronize() override {
    if (context_->is_adopted()) {
      throw InputError("only the host knows when its Vulkan device is done; wait for your fence");
    }
    context_->wait();
  }

  bool is_recording() const override { return context_->is_adopted(); }

  double time(const std::function<void()>& work) override {
    const vulkan::Adapter& adapter = context_->adapter();
    if (adapter.timestamp_bits == 0) {
      return Backend::time(work);
    }
    vulkan::Owned clock(context_->device(), api().destroy_query_pool);
    const VkQueryPoolCreateInfo request{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2};
    check(api().create_query_pool(context_->device(), &request, nullptr, &clock.handle),
          "read its clock");
    try {
      stamp(clock.handle, 0);
      work();
      stamp(clock.handle, 1);
    } catch (...) {
      context_->wait_quietly();  // The clock must outlive its use.
      throw;
    }
    context_->wait();

    std::array<u64, 2> ticks{};
    check(api().get_query_pool_results(context_->device(), clock.handle, 0, 2, sizeof ticks,
                                       ticks.data(), sizeof(u64),
                                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read its clock");
    const u64 elapsed = (ticks[1] - ticks[0]) & (~u64{0} >> (64 - adapter.timestamp_bits));
    return static_cast<double>(elapsed) * adapter.properties.limits.timestampPeriod * 1e-9;
  }

 private:
  bool needs_words(const ir::Program& program, const Shader& shader) const {
    const vulkan::Adapter& adapter = context_->adapter();
    // NVIDIA's driver 580 has these types, but computes wrongly with them in about one random
    // program in a hundred.
    if (adapter.properties.vendorID == nvidia && vulkan::computes_with_narrow_types(program)) {
      return true;
    }
    const std::array narrow = {"Int8", "Int16", "StorageBuffer8BitAccess",
                               "StorageBuffer16BitAccess"};
    return std::ranges::any_of(narrow, [&](const char* name) {
      return shader.capabilities.contains(name) && !adapter.capabilities.contains(name);
    });
  }

  std::unique_ptr<Executable> load_shader(const ir::Program& program, const Shader& shader) {
    vulkan::check_support(context_->adapter(), program, shader);
    return vulkan::load_executable(*this, *context_, staging_, program.name(), shader);
  }

  void stamp(VkQueryPool clock, u32 query) {
    context_->submit([&](VkCommandBuffer commands) {
      api().cmd_reset_query_pool(commands, clock, query, 1);
      api().cmd_write_timestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock, query);
    });
  }

  DeviceInfo info_;
  std::shared_ptr<Context> context_;
  Staging staging_;
  codegen::spirv::Target target_;
};

}  // namespace

std::vector<DeviceInfo> list_vulkan() {
  std::vector<DeviceInfo> devices;
  for (const vulkan::Adapter& adapter : vulkan::find_adapters()) {
    devices.push_back(adapter.info);
  }
  return devices;
}

std::shared_ptr<Backend> open_vulkan(int index, const DeviceOptions& /*options*/) {
  return make_vulkan(index);
}

std::shared_ptr<Backend> make_vulkan(int index, const VulkanHandicap& handicap) {
  std::vector<vulkan::Adapter> adapters = vulkan::find_adapters();
  check_device_index("vulkan", index, adapters.size());
  vulkan::Adapter& adapter = adapters[index];
  if (!adapter.info.problem.empty()) {
    throw Error(adapter.info.problem);
  }
  for (const std::string& capability : handicap.lacking) {
    adapter.capabilities.erase(capability);
  }
  adapter.info.has_f64 = adapter.capabilities.contains("Float64");
  return std::make_shared<VulkanBackend>(std::make_shared<Context>(adapter),
                                         handicap.portable_shaders);
}

std::shared_ptr<Backend> make_vulkan_on(std::shared_ptr<Context> context) {
  return std::make_shared<VulkanBackend>(std::move(context), false);
}

}  // namespace variate::runtime
