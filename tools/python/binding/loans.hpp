#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include <nanobind/nanobind.h>

#include "tools/python/binding/fork_gate.hpp"
#include "tools/python/binding/gil.hpp"
#include "tools/python/binding/index_reports.hpp"
#include "variate/distributions/params/array.hpp"
#include "variate/runtime/interop/dlpack.hpp"
#include "variate/runtime/support/interrupt.hpp"

namespace variate::python {

namespace nb = nanobind;

/// The arrays that one call borrows from Python through DLPack. The first one decides the device
/// and the stream. The producers of the others make that stream wait for their work.
class Loans {
 public:
  Loans() = default;
  /// For work on a device's own stream.
  explicit Loans(Device device) : device_(std::move(device)) {}

  /// `name` is the argument's name, for error messages.
  AnyTensor to_read(nb::handle array, const char* name) { return borrow(array, name, Use::read); }
  AnyTensor to_write(nb::handle array, const char* name) { return borrow(array, name, Use::write); }
  /// Signed integers are taken as unsigned, since PyTorch does little with those.
  AnyTensor to_write_unsigned(nb::handle array, const char* name) {
    return borrow(array, name, Use::write_unsigned);
  }

  /// These are for host memory that no kernel touches. It is treated as the interpreter's, because
  /// opening the CPU device would need a compiler.
  AnyTensor to_copy_from(nb::handle array, const char* name) {
    return borrow(array, name, Use::copy_from);
  }
  AnyTensor to_copy_to(nb::handle array, const char* name) {
    return borrow(array, name, Use::copy_to);
  }

  /// For a tensor that this call has just allocated, which needs none of the checks.
  AnyTensor to_initialize(nb::handle array) { return borrow(array, "out", Use::initialize); }

  /// A contiguous NumPy array as an Array in place, unless this call writes to its memory.
  std::optional<Array> to_array(nb::handle array) const;

  const Device& device() const { return *device_; }

  /// Runs `work` on that stream, without the GIL. A signal's handler may end it by raising.
  template <class Work>
  void run(const Work& work) {
    try {
      const GilRelease release;
      std::optional<ForkGuard> guard(std::in_place);
      const runtime::Interruptible interruptible([&] { handle_signals(release, guard); });
      const Guest guest(*device_, {.stream = stream_});
      raise_index_errors(*device_);
      work();
      if (must_wait_) {
        device_->synchronize();
      }
    } catch (const nb::python_error&) {
      tell_autograd();  // A part may have been written.
      throw;
    } catch (const std::out_of_range&) {
      tell_autograd();
      throw;
    }
    tell_autograd();
  }

 private:
  enum class Use : u8 { read, write, initialize, write_unsigned, copy_from, copy_to };

  static void handle_signals(const GilRelease& release, std::optional<ForkGuard>& guard);

  AnyTensor borrow(nb::handle array, const char* name, Use use);
  std::optional<DLTensor> view_directly(nb::handle array);
  DLTensor view_by_capsule(nb::handle array, const char* name, bool is_written);
  void tell_autograd() const;

  std::optional<Device> device_;
  void* stream_ = nullptr;
  /// Set if the producer's stream is unknown, so that the work must finish before the call returns.
  bool must_wait_ = false;
  bool has_torch_tensor_ = false;
  std::vector<nb::object> capsules_;
  std::vector<nb::handle> written_torch_tensors_;
  /// From the first to the last byte that is written.
  std::span<const std::byte> written_;
};

/// A function of the module `variate._arrays`, which knows the frameworks.
nb::object arrays_function(const char* name);

}  // namespace variate::python
