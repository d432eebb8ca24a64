#include "variate/runtime/core/buffer.hpp"

#include <limits>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/core/scratch.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate {
namespace {

std::unique_ptr<runtime::Memory> allocate(runtime::Backend& backend, u64 bytes) {
  try {
    return backend.allocate(bytes);
  } catch (const Error&) {
    if (!runtime::release_scratch(backend)) {
      throw;
    }
  }
  return backend.allocate(bytes);
}

}  // namespace

AnyBuffer::AnyBuffer(std::shared_ptr<runtime::Backend> backend, DType dtype, u64 size, void* handle)
    : backend_(std::move(backend)), dtype_(dtype), size_(size) {
  if (size > static_cast<u64>(std::numeric_limits<i64>::max() / size_of(dtype))) {
    throw InputError(
        fmt::format("a buffer of {} {} values overflows the address space; ask for fewer", size,
                    dtype_text(dtype)));
  }
  if (size > 0) {
    const ir::DefaultFloatMode float_mode;
    auto memory = handle == nullptr ? allocate(*backend_, size_bytes())
                                    : backend_->borrow(handle, size_bytes());
    // The deleter keeps the device alive, since assigning a buffer replaces `backend_` first.
    memory_ = {memory.release(), [device = backend_](const runtime::Memory* old) {
                 runtime::DeleteUnlessExiting()(old);
               }};
  }
}

Device AnyBuffer::device() const {
  return Device(backend_);
}

AnyBuffer AnyBuffer::slice(u64 first, u64 count) const {
  if (first > size_ || count > size_ - first) {
    throw InputError(fmt::format("a slice of {} elements from {} on is outside a buffer of {}",
                                 count, first, size_));
  }
  AnyBuffer part = *this;
  part.offset_ += first * size_of(dtype_);
  part.size_ = count;
  return part;
}

void AnyBuffer::write_bytes(std::span<const std::byte> from) const {
  expect_bytes(from.size());
  if (size_ > 0) {
    const ir::DefaultFloatMode float_mode;
    memory_->write(offset_, from);
  }
}

void AnyBuffer::read_bytes(std::span<std::byte> to) const {
  expect_bytes(to.size());
  if (size_ > 0) {
    const ir::DefaultFloatMode float_mode;
    memory_->read(offset_, to);
    backend_->error_flags().check();
  }
}

std::byte* AnyBuffer::host_data() const {
  std::byte* start = memory_ ? memory_->host_data() : nullptr;
  return start == nullptr ? nullptr : start + offset_;
}

runtime::Argument AnyBuffer::argument() const {
  return {.dtype = dtype_,
          .owner = backend_.get(),
          .memory = memory_.get(),
          .offset = offset_,
          .size = size_};
}

void AnyBuffer::expect_dtype(DType dtype) const {
  if (dtype != dtype_) {
    throw InputError(
        fmt::format("this buffer holds {}, not {}", dtype_text(dtype_), dtype_text(dtype)));
  }
}

void AnyBuffer::expect_bytes(u64 bytes) const {
  if (bytes != size_bytes()) {
    throw InputError(fmt::format(
        "cannot copy {} bytes to or from a buffer of {}; slice it to match", bytes, size_bytes()));
  }
}

}  // namespace variate
