#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "variate/ir/core/program.hpp"
#include "variate/runtime/core/argument.hpp"
#include "variate/runtime/core/device.hpp"
#include "variate/runtime/core/error_flags.hpp"

namespace variate::runtime {

// A back end implements these three classes. Device checks sizes, types and owners before it calls
// them. They may be called from many threads, and work on one device happens in the order of the
// calls. Calls that reach a driver are made in the default floating-point mode, since a caller's
// traps would turn the driver's own arithmetic into a crash.

/// One allocation, never empty. It is freed only after the work that uses it.
class Memory {
 public:
  virtual ~Memory() = default;

  /// Offsets are in bytes. Both return once the caller may reuse its span.
  virtual void write(u64 offset, std::span<const std::byte> from) = 0;
  virtual void read(u64 offset, std::span<std::byte> to) const = 0;
  /// The first byte, where the host can address it.
  virtual std::byte* host_data() const { return nullptr; }
  /// Where kernels find the first byte, or 0 on a device that has no addresses.
  virtual u64 address() const { return reinterpret_cast<std::uintptr_t>(host_data()); }
  /// How many bytes from `offset` on a launch can reach at full speed.
  virtual u64 reach(u64 /*offset*/) const { return ~u64{0}; }

  /// Launches leave it to a Scratch to `note_use` of this memory, once for all of them.
  bool is_scratch = false;
};

/// A kernel that is compiled and loaded. It is unloaded only after its launches have run.
class Executable {
 public:
  virtual ~Executable() = default;

  /// Runs 1 to 2^31 - 1 workgroups, with one argument for each of the program's parameters. It may
  /// return before they have run.
  virtual void launch(u64 workgroups, std::span<const Argument> arguments) const = 0;
};

/// What the algorithms may count on. The defaults hold on every device.
struct Abilities {
  int workgroup_size = 256;
  int shared_bytes = 16 << 10;
  /// A workgroup may wait for one that has started, through 64-bit atomics.
  bool can_wait = false;
  /// How many workgroups of any size surely run at once.
  int multiprocessors = 1;
  /// Whether a line is stored in one access, and not a word at a time.
  bool stores_lines = true;

  auto operator<=>(const Abilities&) const = default;
};

/// Those of the interpreter, and of the devices that a bundle can serve: CUDA, HIP and the CPU.
inline constexpr Abilities all_abilities{max_workgroup_size, max_shared_bytes, true};

/// One open device. It outlives its memory and its executables.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual std::unique_ptr<Memory> allocate(u64 bytes) = 0;
  /// Memory that kernels can write, and that has `host_data` if the device allows that at all.
  virtual std::unique_ptr<Memory> allocate_on_host(u64 bytes) { return allocate(bytes); }
  virtual std::unique_ptr<Executable> load(const ir::Program& program) = 0;
  /// Memory that stays the caller's. Throws an InputError if the device cannot use it.
  virtual std::unique_ptr<Memory> borrow(void* handle, u64 bytes);
  virtual void synchronize() = 0;
  /// The seconds that the device spends on the launches that `work` makes. By default, by the
  /// host's clock.
  virtual double time(const std::function<void()>& work);

  virtual Abilities abilities() const { return {}; }
  /// Whether it may be given kernels that are specialised on a launch's arguments.
  virtual bool takes_variants() const { return info().kind != DeviceKind::interpreter; }

  /// Whether this thread's launches are being recorded to run later, as into a CUDA graph.
  virtual bool is_recording() const { return false; }

  /// Keeps the buffers' memory for as long as this thread's launches so far may need it.
  virtual void note_use(std::span<const Argument> /*buffers*/) const {}

  /// Where this device's kernels report bad parameters.
  ErrorFlags& error_flags() const { return error_flags_; }

 private:
  mutable ErrorFlags error_flags_{*this};
};

/// Where kernels find a buffer's first element. It is 0 for a scalar or an empty buffer.
inline u64 address_of(const Argument& buffer) {
  return buffer.memory == nullptr ? 0 : buffer.memory->address() + buffer.offset;
}

/// Throws an InputError unless `backend`, which has `count` devices, has one with that index.
void check_device_index(std::string_view backend, int index, std::size_t count);

/// How every back end ends the error message for a lost device.
inline constexpr std::string_view lost_device =
    "the device is lost until the program starts again, perhaps to a kernel that ran too long or "
    "left its buffers; try that on the device 'reference', which checks each access";

}  // namespace variate::runtime
