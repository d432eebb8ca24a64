#pragma once

#include "variate/runtime/backends/vulkan/context.hpp"

namespace variate::runtime::vulkan {

/// A compute shader, compiled by the driver. What the driver saves of that is kept in the cache.
class Pipeline {
 public:
  Pipeline(Context& context, std::string_view name, std::string_view spirv);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { context_.wait_quietly(); }

  /// Runs any number of workgroups, in as many dispatches as the device needs. Each gets `pushed`
  /// as its push constants, with the index of its first workgroup in place of the first of them.
  void record(VkCommandBuffer commands, u64 workgroups, std::span<u64> pushed) const;

 private:
  /// Returns what the driver would save for next time.
  std::string create(std::string_view spirv, std::string_view saved);

  Context& context_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace variate::runtime::vulkan
