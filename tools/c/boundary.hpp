#pragma once

#include <pthread.h>
#include <variate/variate.h>

#include "variate/distributions/fill/fill.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/interop/dlpack.hpp"

struct variate_distribution {
  variate::Distribution value;
};

struct variate_keys {
  variate::DeviceKeys value;
};

/// What the functions of the C API share.
namespace variate::c {

/// Records the exception being handled as this thread's last error.
variate_status report_exception() noexcept;

/// Defers `pthread_cancel` for its lifetime. Cancelling unwinds the stack, which would end the
/// process at a `noexcept`.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  ~NoCancellation() { pthread_setcancelstate(before_, nullptr); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

/// Runs the body of a C function, and turns any exception into a status.
template <class Work>
variate_status guarded(const Work& work) noexcept {
  const NoCancellation no_cancellation;
  const ir::DefaultFloatMode float_mode;
  try {
    work();
    return VARIATE_OK;
  } catch (...) {
    return report_exception();
  }
}

[[noreturn]] void refuse_null(const char* name);

/// Throws an InputError that names the argument if it is null.
template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) {
    refuse_null(name);
  }
  return pointer;
}

/// Throws an InputError unless a struct's `reserved` is all zeros.
void check_reserved(std::span<const u64> reserved, const char* name);

/// Stores a new handle in `*made`, or null if `make` throws.
template <class Handle, class Make>
variate_status create(Handle** made, const Make& make) {
  return guarded([&] {
    *required(made, "the place for the handle") = nullptr;
    *made = new Handle{make()};
  });
}

template <class Handle>
void destroy(Handle* handle) {
  const NoCancellation no_cancellation;
  delete handle;
}

inline Key to_key(variate_key key) {
  return {key.seed, key.stream};
}

Host to_host(const variate_host* host);

/// The first leaves out the shard and the status, which only make sense with an output.
FillOptions to_options(const variate_options* options);
FillOptions to_options(const variate_options* options, const AnyTensor& out);

}  // namespace variate::c
