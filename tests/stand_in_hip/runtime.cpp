// The stand-in's libamdhip64. A stream's work is put off until somebody waits for it, and only then
// checked, so whatever is read or freed too early shows.

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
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

using Work = std::function<void()>;

struct Stream {
  int device;
  std::deque<Work> work = {};
  std::uint64_t posted = 0;
  /// What has been captured, while a capture is under way.
  std::vector<Work>* graph = nullptr;

  void run_until(std::uint64_t count) {
    while (posted - work.size() < count) {
      const Work next = std::move(work.front());
      work.pop_front();
      next();
    }
  }
};

struct Event {
  int device;
  std::optional<std::chrono::steady_clock::time_point> time = {};
  Stream* stream = nullptr;
  std::uint64_t place = 0;
};

constexpr int relaxed_mode = 2;
thread_local int capture_mode = 0;
int captures = 0;

thread_local int current_device = 0;
thread_local Result last_error = success;
std::mutex mutex;
// Never destroyed, since the tests' statics outlive this library's.
auto& allocations = *new std::map<const char*, Allocation>;
auto& modules = *new std::map<const Kernel*, int>;
auto& streams = *new std::deque<Stream>;
auto& graphs = *new std::deque<std::vector<Work>>;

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
  if (stream->graph != nullptr) {
    stream->graph->push_back(std::move(work));
  } else {
    stream->work.push_back(std::move(work));
    ++stream->posted;
  }
  return success;
}

void require_no_capture() {
  require(captures == 0 || capture_mode == relaxed_mode, "nothing breaks a capture");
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
  require_no_capture();
  std::vector<char> memory;
  memory.reserve(bytes + 1);  // So that its end is never the start of another.
  memory.assign(bytes, '?');
  char* start = memory.data();
  allocations[start] = {current_device, std::move(memory)};
  *address = start;
  return success;
}

Result hipHostMalloc(void** address, std::size_t bytes, unsigned flags) {
  require(flags == 3, "host memory is portable and mapped");
  return hipMalloc(address, bytes);
}

Result hipHostGetDevicePointer(void** address, void* host, unsigned /*flags*/) {
  *address = host;
  return success;
}

Result hipFree(void* address) {
  const std::lock_guard lock(mutex);
  require_no_capture();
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
  require(flags <= 1, "a stream is blocking or not");
  const std::lock_guard lock(mutex);
  *stream = &streams.emplace_back(Stream{current_device});
  return success;
}

Result hipStreamSynchronize(Stream* stream) {
  const std::lock_guard lock(mutex);
  require_no_capture();
  require(stream->graph == nullptr, "a stream is not waited for while it is captured");
  stream->run_until(stream->posted);
  return success;
}

Result hipStreamWaitEvent(Stream* stream, Event* event, unsigned /*flags*/) {
  return post(stream, [other = event->stream, place = event->place] { other->run_until(place); });
}

Result hipLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return post(stream, [=] { function(data); });
}

Result hipMemsetD32Async(std::uint32_t* to, int value, std::size_t count, Stream* stream) {
  return post(stream, [=] { std::fill_n(to, count, value); });
}

Result hipThreadExchangeStreamCaptureMode(int* mode) {
  std::swap(*mode, capture_mode);
  return success;
}

Result hipStreamIsCapturing(Stream* stream, int* status) {
  *status = stream->graph != nullptr ? 1 : 0;
  return success;
}

Result hipStreamBeginCapture(Stream* stream, int /*mode*/) {
  const std::lock_guard lock(mutex);
  stream->graph = &graphs.emplace_back();
  ++captures;
  return success;
}

Result hipStreamEndCapture(Stream* stream, std::vector<Work>** graph) {
  *graph = std::exchange(stream->graph, nullptr);
  --captures;
  return success;
}

Result hipGraphInstantiateWithFlags(void** runnable, void* graph, unsigned long long /*flags*/) {
  *runnable = graph;
  return success;
}

Result hipGraphLaunch(std::vector<Work>* graph, Stream* stream) {
  for (const Work& work : *graph) {
    post(stream, work);
  }
  return success;
}

Result hipEventCreateWithFlags(Event** event, unsigned flags) {
  require(flags == 0 || flags == 2, "an event is timed or not");
  *event = new Event{current_device};
  return success;
}

Result hipEventDestroy(Event* event) {
  delete event;
  return success;
}

Result hipEventRecord(Event* event, Stream* stream) {
  require(event->device == stream->device, "an event is on its stream's device");
  require(stream->graph == nullptr, "no event is captured");
  event->stream = stream;
  event->place = stream->posted + 1;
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
  require_no_capture();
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
