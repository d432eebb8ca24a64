#include "variate/runtime/backends/stream_gpu/executable.hpp"

#include <algorithm>
#include <array>

#include "variate/runtime/backends/stream_gpu/memory.hpp"

namespace variate::runtime::stream_gpu {
namespace {

u64 slot_value(const codegen::Slot& slot, const Argument& argument) {
  if (slot.is_size) {
    return argument.size;
  }
  return argument.memory != nullptr ? address_of(argument) : argument.bits;
}

}  // namespace

Module::Module(const Stream& stream, Binary loaded_image, const std::string& entry_point)
    : image(std::move(loaded_image)), owned(stream, stream.api().module_unload) {
  const Api& api = stream.api();
  const Stream::Current current(stream);
  const Stream::BesideCapture beside_capture(stream);
  api.check(api.module_load(&owned.handle, image->data()), "load a kernel");
  api.check(api.module_get_function(&function, owned.handle, entry_point.c_str()), "load a kernel");
}

void KeptModules::add(std::shared_ptr<const Module> module) {
  const std::scoped_lock lock(mutex_);
  const std::string_view image = *module->image;
  const auto [first, last] = by_image_.equal_range(image);
  if (std::none_of(first, last, [&](const auto& entry) { return entry.second == module; })) {
    by_image_.emplace(image, std::move(module));
  }
}

std::shared_ptr<const Module> KeptModules::find(std::string_view image) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_image_.find(image);
  return found == by_image_.end() ? nullptr : found->second;
}

GpuExecutable::GpuExecutable(const Stream& stream, KeptModules& kept, int workgroup_size,
                             MachineCode code)
    : stream_(stream),
      kept_(kept),
      module_(kept.find(*code.binary)),
      workgroup_size_(workgroup_size),
      max_workgroups_(stream.gpu().max_workgroups(workgroup_size)),
      slots_(std::move(code.slots)) {
  if (!module_) {
    module_ = std::make_shared<const Module>(stream, std::move(code.binary), code.entry_point);
  }
}

GpuExecutable::~GpuExecutable() {
  if (is_lent_) {
    kept_.add(std::move(module_));
  }
}

void GpuExecutable::launch(u64 workgroups, std::span<const Argument> arguments) const {
  // The driver copies only as many bytes as each parameter has, which are the low bytes of a u64.
  std::array<u64, GpuToolchain::max_slots> values;
  std::array<void*, GpuToolchain::max_slots + 1> pointers;
  for (std::size_t k = 0; k < slots_.size(); ++k) {
    values[k] = slot_value(slots_[k], arguments[slots_[k].parameter]);
    pointers[k] = &values[k];
  }
  const Api& api = stream_.api();
  const Stream::Current current(stream_);
  for (u64 first = 0; first < workgroups; first += max_workgroups_) {
    const auto count = static_cast<unsigned>(std::min(max_workgroups_, workgroups - first));
    pointers[slots_.size()] = &first;
    api.check(api.launch(module_->function, count, 1, 1, workgroup_size_, 1, 1, 0, stream_.handle(),
                         pointers.data(), nullptr),
              "launch a kernel");
  }
  if (stream_.is_hosts()) {
    is_lent_.store(true, std::memory_order_relaxed);
    lend_to_host(stream_, arguments, false);
  }
}

}  // namespace variate::runtime::stream_gpu
