#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"
#include "variate/runtime/compile/bundle/bundled_kernel.hpp"
#include "variate/runtime/compile/toolchain/kernel_stats.hpp"
#include "variate/runtime/compile/toolchain/package.hpp"

namespace variate::runtime {

/// A toolchain has up to two targets: the source that we print, such as CUDA C++, and what a
/// compiler makes of it, such as PTX.
enum class Stage : u8 { source, compiled };

struct TargetRequest {
  const ir::Program& program;
  Stage stage = Stage::source;
  /// Empty for the toolchain's default.
  std::string_view architecture = {};
};

/// Turns programs into code for one family of targets. It needs no device, and it loads its
/// compiler only when it is asked for compiled code. targets.cpp lists the toolchains.
class Toolchain {
 public:
  /// The target's text or binary. Source carries its origins as tags, if those are on.
  virtual std::string emit(const TargetRequest& request, ir::Tags tags) const = 0;
  /// The same text, with the C++ statements that each line came from.
  virtual Listing listing(const TargetRequest& request) const;
  /// The same with the target's own kind of line information.
  virtual std::string emit_with_line_info(const TargetRequest& request) const = 0;
  /// The files of an export, which will be named `stem`, and the layout of the kernel's arguments.
  virtual Package package(const TargetRequest& request, const std::string& stem) const = 0;

  // A toolchain that leaves machine code to a device's driver overrides neither of these.

  virtual std::optional<KernelStats> stats(const TargetRequest& request) const;
  /// Compiles through the cache in memory and on disk, and ignores the bundles in use.
  virtual MachineCode compile(const ir::Program& program, std::string_view architecture) const;

 protected:
  // It is trivial, so that a kernel can still be loaded while static objects are destroyed.
  ~Toolchain() = default;
};

/// The sum of the numbers that come just before each `label` in a compiler's output.
u64 sum_before(std::string_view text, std::string_view label);

/// The size of the kernel in an ELF file.
u64 code_bytes(std::string_view binary);

/// Throws an InputError if a kernel takes more values than `api`, such as "CUDA", can pass.
void check_slot_count(std::string_view kernel, std::size_t slots, std::string_view api,
                      std::size_t limit);

}  // namespace variate::runtime
