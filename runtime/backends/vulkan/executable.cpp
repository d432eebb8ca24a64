#include "variate/runtime/backends/vulkan/executable.hpp"

#include "variate/runtime/backends/vulkan/kept.hpp"
#include "variate/runtime/backends/vulkan/pipeline.hpp"
#include "variate/runtime/compile/spirv/spirv_toolchain.hpp"
#include "variate/runtime/core/guest.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime::vulkan {
namespace {

using codegen::spirv::Shader;
using codegen::spirv::Slot;

/// vkCmdUpdateBuffer writes at most 64 KiB.
constexpr std::size_t max_slots = 8192;

class VulkanExecutable final : public Executable {
 public:
  VulkanExecutable(const Backend& owner, Context& context, Staging& staging, std::string_view name,
                   const Shader& shader)
      : owner_(owner),
        context_(context),
        slots_(shader.slots),
        pipeline_(context, name, *spirv::assemble(name, shader.text)) {
    if (!shader.tables.empty()) {
      staging.write(*tables_.emplace(context, shader.tables.size()), 0, shader.tables);
    }
    if (slots_.size() > codegen::spirv::max_pushed_slots) {
      spilled_.emplace(context, slots_.size() * sizeof(u64));
    }
  }

  void launch(u64 workgroups, std::span<const Argument> arguments) const override {
    // The vector is reused, so that a warm launch allocates nothing.
    auto& values = per_thread<Slot, std::vector<u64>>();
    values.clear();
    for (const Slot& slot : slots_) {
      values.push_back(value_of(slot, arguments));
    }
    const Host* host = context_.is_adopted() ? host_of(owner_) : nullptr;
    if (host != nullptr && host->commands != nullptr) {
      auto* commands = static_cast<VkCommandBuffer>(host->commands);
      record(commands, workgroups, values);
      record_barrier(commands);
    } else {
      context_.submit([&](VkCommandBuffer commands) { record(commands, workgroups, values); });
    }
  }

 private:
  void record(VkCommandBuffer commands, u64 workgroups, std::span<u64> values) const {
    if (!spilled_) {
      pipeline_->record(commands, workgroups, values);
      return;
    }
    const Allocation& spilled = **spilled_;
    api().cmd_update_buffer(commands, spilled.buffer(), 0, values.size_bytes(), values.data());
    record_barrier(commands);
    std::array<u64, 2> pushed = {0, spilled.address()};
    pipeline_->record(commands, workgroups, pushed);
  }

  u64 value_of(const Slot& slot, std::span<const Argument> arguments) const {
    switch (slot.kind) {
      case Slot::Kind::first_workgroup: return 0;
      case Slot::Kind::tables: return (*tables_)->address();
      case Slot::Kind::scalar: return arguments[slot.parameter].bits;
      case Slot::Kind::size: return arguments[slot.parameter].size;
      case Slot::Kind::address: break;
    }
    return address_of(arguments[slot.parameter]);
  }

  const Backend& owner_;
  Context& context_;
  std::vector<Slot> slots_;
  Kept<Pipeline> pipeline_;
  std::optional<Kept<Allocation>> tables_;
  /// Holds the slots if they do not fit the push constants. Launches run in order, so they can
  /// share it.
  std::optional<Kept<Allocation>> spilled_;
};

}  // namespace

std::unique_ptr<Executable> load_executable(const Backend& owner, Context& context,
                                            Staging& staging, std::string_view name,
                                            const Shader& shader) {
  check_slot_count(name, shader.slots.size(), "Vulkan", max_slots);
  return std::make_unique<VulkanExecutable>(owner, context, staging, name, shader);
}

}  // namespace variate::runtime::vulkan
