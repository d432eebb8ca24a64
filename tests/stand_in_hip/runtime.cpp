// The stand-in's libamdhip64. A stream's work is put off until somebody waits for it, and only then
// checked, so whatever is read or freed too early shows.

#include <bit>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "tests/stand_in_hip/kernel.hpp"

namespace variate::test::stand_in {
namespace {

enum Result : std::int32_t {  // NOLINT(performance-enum-size): as hipError_t.
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  no_binary_for_gpu = 209,
  not_found = 500,
  not_ready = 600
};

constexpr std::array architectures = {"gfx90a:sramecc+:xnack-", "gfx1100", "gfx9999"};
constexpr std::size_t memory_bytes = std::size_t{1} << 32;

struct Allocation {
  int device;
  std::vector<char> bytes;
};

struct Stream {
  int device;
  std::vector<std::function<void()>> work;
};

struct Event {
  int device;
  std::optional<std::chrono::steady_clock::time_point> time;
};

thread_local int current_device = 0;
thread_local Result last_error = success;
std::mutex mutex;
// Never destroyed, since the tests' statics outlive this library's.
auto& allocations = *new std::map<const char*, Allocation>;
auto& modules = *new std::map<const Kernel*, int>;

Result fail(Result result) {
  return last_error = result;
}

/// The end of an allocation counts as in it.
Allocation* allocation_at(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  auto found = allocations.upper_bound(byte);
  if (found == allocations.begin()) {
    return nullptr;
  }
  --found;
  return byte <= found->first + found->second.bytes.size() ? &found->second : nullptr;
}

void require_on(int device, const void* address, std::size_t bytes) {
  const Allocation* whole = allocation_at(address);
  require(whole != nullptr && whole == allocation_at(static_cast<const char*>(address) + bytes),
          "work touches only memory that is still allocated");
  require(whole->device == device, "work touches only its own device's memory");
}

Result post(Stream* stream, std::function<void()> work) {
  const std::lock_guard lock(mutex);
  require(stream != nullptr, "the host program's default stream is left alone");
  require(stream->device == current_device, "a stream's device is current");
  stream->work.push_back(std::move(work));
  return success;
}

std::vector<std::uint64_t> copy_arguments(const std::vector<int>& sizes, void** arguments) {
  std::vector<std::uint64_t> words(sizes.size());
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    std::memcpy(&words[k], arguments[k], sizes[k] < 0 ? sizeof(void*) : sizes[k]);
  }
  return words;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are AMD's.
extern "C" {

const char* hipGetErrorName(Result result) {
  return result == no_binary_for_gpu ? "hipErrorNoBinaryForGpu" : "hipErrorUnknown";
}

const char* hipGetErrorString(Result /*result*/) {
  return "the stand-in refuses";
}

Result hipGetLastError() {
  return std::exchange(last_error, success);
}

Result hipGetDeviceCount(int* count) {
  *count = architectures.size();
  return success;
}

Result hipDeviceGet(int* device, int ordinal) {
  require(ordinal >= 0 && ordinal < std::ssize(architectures), "a device exists");
  *device = ordinal;
  return success;
}

Result hipGetDevice(int* ordinal) {
  *ordinal = current_device;
  return success;
}

Result hipSetDevice(int ordinal) {
  return hipDeviceGet(&current_device, ordinal);
}

Result hipDeviceGetName(char* name, int capacity, int device) {
  std::snprintf(name, capacity, "Stand-in %d", device);
  return success;
}

Result hipDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  *value = 104;
  return attribute == 63 ? success : fail(invalid_value);
}

Result hipGetDevicePropertiesR0600(char* properties, int ordinal) {
  std::memset(properties, '?', 1472);
  std::snprintf(properties + 1160, 256, "%s", architectures.at(ordinal));
  return success;
}

Result hipMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::lock_guard lock(mutex);
  *free = *total = memory_bytes;
  for (const auto& [start, whole] : allocations) {
    *free -= whole.device == current_device ? whole.bytes.size() : 0;
  }
  return success;
}

Result hipMalloc(void** address, std::size_t bytes) {
  if (bytes > memory_bytes) {
    return fail(out_of_memory);
  }
  const std::lock_guard lock(mutex);
  std::vector<char> memory(bytes, '?');
  char* start = memory.data();
  allocations[start] = {current_device, std::move(memory)};
  *address = start;
  return success;
}

Result hipFree(void* address) {
  const std::lock_guard lock(mutex);
  require(allocations.erase(static_cast<char*>(address)) == 1, "an allocation is freed once");
  return success;
}

Result hipPointerGetAttribute(void* answer, int attribute, void* address) {
  const std::lock_guard lock(mutex);
  require(attribute == 9, "only a pointer's device is asked for");
  const Allocation* whole = allocation_at(address);
  *static_cast<int*>(answer) = whole != nullptr ? whole->device : -2;
  return whole != nullptr ? success : fail(invalid_value);
}

Result hipMemGetAddressRange(void** start, std::size_t* bytes, void* address) {
  const std::lock_guard lock(mutex);
  Allocation* whole = allocation_at(address);
  if (whole == nullptr) {
    return fail(not_found);
  }
  *start = whole->bytes.data();
  *bytes = whole->bytes.size();
  return success;
}

Result hipMemcpyHtoDAsync(void* to, void* from, std::size_t bytes, Stream* stream) {
  return post(stream, [=] {
    require_on(stream->device, to, bytes);
    std::memcpy(to, from, bytes);
  });
}

Result hipMemcpyDtoHAsync(void* to, void* from, std::size_t bytes, Stream* stream) {
  return post(stream, [=] {
    require_on(stream->device, from, bytes);
    std::memcpy(to, from, bytes);
  });
}

Result hipStreamCreateWithFlags(Stream** stream, unsigned flags) {
  require(flags == 0, "a stream keeps its order with the default one");
  *stream = new Stream{current_device};
  return success;
}

Result hipStreamSynchronize(Stream* stream) {
  const std::lock_guard lock(mutex);
  for (const std::function<void()>& work : std::exchange(stream->work, {})) {
    work();
  }
  return success;
}

Result hipEventCreateWithFlags(Event** event, unsigned flags) {
  require(flags == 0, "an event keeps time");
  *event = new Event{current_device};
  return success;
}

Result hipEventDestroy(Event* event) {
  delete event;
  return success;
}

Result hipEventRecord(Event* event, Stream* stream) {
  require(event->device == stream->device, "an event is on its stream's device");
  return post(stream, [=] { event->time = std::chrono::steady_clock::now(); });
}

Result hipEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  if (!start->time || !end->time) {
    return fail(not_ready);
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return success;
}

Result hipModuleLoadData(Kernel** module, const void* image) {
  const std::lock_guard lock(mutex);
  auto kernel = std::make_unique<Kernel>(image);
  const std::string_view wanted = architectures.at(current_device);
  if (wanted.substr(0, wanted.find(':')) != kernel->header().architecture.data()) {
    return fail(no_binary_for_gpu);
  }
  *module = kernel.release();
  modules[*module] = current_device;
  return success;
}

Result hipModuleUnload(Kernel* module) {
  const std::lock_guard lock(mutex);
  require(modules.erase(module) == 1, "a module is unloaded once");
  delete module;
  return success;
}

Result hipModuleGetFunction(Kernel** function, Kernel* module, const char* name) {
  *function = module;
  return module->find(name) ? success : fail(not_found);
}

Result hipModuleLaunchKernel(Kernel* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, Stream* stream, void** arguments,
                             void** extra) {
  require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1, "a launch has one axis");
  require(grid_x > 0 && std::uint64_t{grid_x} * block_x < std::uint64_t{1} << 32,
          "a launch has 1 to 2^32 - 1 threads");
  require(block_x <= kernel->header().max_workgroup_size, "a block is within the kernel's bounds");
  require(shared_bytes == 0 && extra == nullptr, "a kernel needs only its arguments");
  const std::vector<int> sizes = kernel->parameter_sizes();
  return post(stream, [=, words = copy_arguments(sizes, arguments)] {
    require(modules.contains(kernel), "a module outlives its launches");
    require(modules[kernel] == stream->device, "a kernel runs where it was loaded");
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (sizes[k] < 0 && words[k] != 0) {
        require_on(stream->device, std::bit_cast<void*>(words[k]), 0);
      }
    }
    kernel->run(grid_x, block_x, words);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace variate::test::stand_in
