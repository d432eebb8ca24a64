#pragma once

#include <atomic>
#include <optional>

#include "tests/embedding/helpers.hpp"
#include "variate/runtime/backends/stream_gpu/api.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::test {

/// A program that uses CUDA or HIP by itself, with a stream of its own.
class GpuHost {
 public:
  /// On the stand-in for HIP if VARIATE_HIP names it, else on CUDA. Says why if there is neither.
  static std::unique_ptr<GpuHost> open();
  GpuHost(Platform platform, const runtime::stream_gpu::Api& api, runtime::SharedLibrary library);

  Platform platform() const { return platform_; }
  const runtime::stream_gpu::Api& api() const { return api_; }
  void* stream() const { return stream_; }
  void use_stream(void* stream) { stream_ = stream; }
  void use_new_stream();

  Described allocate(i64 count, DType dtype = DType::f32) const;

  /// Copies on the stream, and waits for it.
  template <class T = float>
  std::vector<T> read(const Described& tensor) const {
    std::vector<T> values(tensor.shape.front());
    copy_back(values.data(), tensor.data, values.size() * sizeof(T));
    return values;
  }

  /// Holds the stream up until `open_gate`, which says whether it was still held.
  void close_gate();
  bool open_gate();

  void begin_capture() const;
  void* end_capture() const;
  void replay(void* graph) const;

  /// Calls the vendor's function of that name, which lacks its prefix, and requires success.
  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    const std::string full = (platform_ == Platform::cuda ? "cu" : "hip") + name;
    api_.check(library_.get<runtime::stream_gpu::Result(Arguments...)>(full)(arguments...), full);
  }

 private:
  void copy_back(void* to, void* from, std::size_t bytes) const;

  Platform platform_;
  const runtime::stream_gpu::Api& api_;
  runtime::SharedLibrary library_;
  void* stream_ = nullptr;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace variate::test
