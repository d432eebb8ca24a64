#include "variate/runtime/backends/vulkan/context.hpp"

#include <limits>
#include <utility>

#include "variate/runtime/support/exit.hpp"

namespace variate::runtime::vulkan {
namespace {

void destroy_device(VkDevice device) {
  if (may_call_driver()) {
    api().destroy_device(device, nullptr);
  }
}

}  // namespace

bool may_call_driver() {
  return !is_exiting() && api().home.is_this();
}

Context::Context(Adapter adapter)
    : adapter_(std::move(adapter)),
      device_(create_device(adapter_), destroy_device),
      pool_(device(), api().destroy_command_pool) {
  api().get_device_queue(device(), adapter_.queue_family, 0, &queue_);
  create_pool();
}

Context::Context(Adapter adapter, VkDevice adopted, VkQueue queue)
    : adapter_(std::move(adapter)),
      device_(adopted, [](VkDevice /*the host's*/) {}),
      pool_(device(), api().destroy_command_pool),
      queue_(queue),
      is_adopted_(true) {
  create_pool();
}

void Context::create_pool() {
  const VkCommandPoolCreateInfo request{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                        .queueFamilyIndex = adapter_.queue_family};
  check(api().create_command_pool(device(), &request, nullptr, &pool_.handle), "open the device");
}

Context::~Context() {
  close();
  give_back_queue();
}

void Context::give_back_queue() {
  wait_quietly();
  if (queue_ != nullptr && may_call_driver()) {
    for (const Turn& turn : std::exchange(turns_, {})) {
      api().destroy_fence(device(), turn.fence, nullptr);
    }
    api().destroy_command_pool(device(), std::exchange(pool_.handle, VK_NULL_HANDLE), nullptr);
  }
  queue_ = nullptr;
}

void Context::keep(Shared object) {
  if (is_adopted_) {
    const std::scoped_lock lock(kept_mutex_);
    kept_.push_back(std::move(object));
  }
}

void Context::collect() {
  const std::scoped_lock lock(kept_mutex_);
  std::erase_if(kept_, [](const Shared& object) { return object.slot.use_count() == 1; });
}

void Context::close() {
  const std::scoped_lock lock(kept_mutex_);
  is_closed_ = true;
  for (const Shared& object : std::exchange(kept_, {})) {
    object.clear(object.slot.get());
  }
}

void Context::check_open() const {
  api().home.check("Vulkan");
  if (is_closed_) {
    throw InputError("that Vulkan device has been given back; adopt it again");
  }
}

void Context::submit(const std::function<void(VkCommandBuffer)>& record) {
  api().home.check("Vulkan");
  const std::scoped_lock lock(mutex_);
  if (queue_ == nullptr) {
    throw InputError(
        "a host's Vulkan device submits nothing; lend a command buffer to record into");
  }
  Turn& turn = turns_.at(next_);
  prepare(turn);
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(api().begin_command_buffer(turn.commands, &begin), "record commands");
  record(turn.commands);
  record_barrier(turn.commands);
  check(api().end_command_buffer(turn.commands), "record commands");

  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &turn.commands};
  check(api().queue_submit(queue_, 1, &batch, turn.fence), "start its work");
  turn.is_running = true;
  next_ = (next_ + 1) % turns_.size();
}

void Context::wait() {
  api().home.check("Vulkan");
  const std::scoped_lock lock(mutex_);
  for (std::size_t k = 0; k < turns_.size(); ++k) {
    finish(turns_.at((next_ + k) % turns_.size()));
  }
}

void Context::wait_quietly() noexcept {
  try {
    if (may_call_driver()) {
      wait();
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call that can throw will
  }
}

void Context::prepare(Turn& turn) {
  finish(turn);
  if (turn.fence == VK_NULL_HANDLE) {
    const VkCommandBufferAllocateInfo commands{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_.handle,
        .commandBufferCount = 1};
    check(api().allocate_command_buffers(device(), &commands, &turn.commands), "record commands");
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(api().create_fence(device(), &fence, nullptr, &turn.fence), "record commands");
  }
}

void Context::finish(Turn& turn) {
  if (turn.is_running) {
    check(api().wait_for_fences(device(), 1, &turn.fence, VK_TRUE, std::numeric_limits<u64>::max()),
          "finish its work");
    check(api().reset_fences(device(), 1, &turn.fence), "finish its work");
    turn.is_running = false;
  }
}

void record_barrier(VkCommandBuffer commands) {
  constexpr VkPipelineStageFlags stages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  constexpr VkAccessFlags reads =
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT;
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = writes,
                                .dstAccessMask = writes | reads};
  api().cmd_pipeline_barrier(commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier,
                             0, nullptr, 0, nullptr);
}

}  // namespace variate::runtime::vulkan
