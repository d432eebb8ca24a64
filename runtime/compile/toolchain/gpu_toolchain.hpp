#pragma once

#include "variate/codegen/c_like/printer.hpp"
#include "variate/runtime/compile/toolchain/rtc.hpp"
#include "variate/runtime/compile/toolchain/toolchain.hpp"

namespace variate::runtime {

/// What the toolchains for CUDA and HIP share.
class GpuToolchain : public Toolchain {
 public:
  /// Every GPU takes 4 KiB of parameters. A slot needs at most 8 bytes, and so does the index of
  /// the first workgroup.
  static constexpr std::size_t max_slots = 511;

  MachineCode compile(const ir::Program& program, std::string_view architecture) const final;
  /// The code that a device loads. It comes from the bundles if any are in use.
  MachineCode code_for(const ir::Program& program, const std::string& architecture) const;

 protected:
  constexpr GpuToolchain(std::string_view api, std::string_view default_architecture)
      : api_(api), default_architecture_(default_architecture) {}
  ~GpuToolchain() = default;

  virtual codegen::KernelSource print_for_device(const ir::Program& program) const = 0;
  virtual Binary compile_job(const RtcJob& job) const = 0;

  RtcJob job_for(const TargetRequest& request, std::string_view source) const;
  /// A package with the kernel's parameters laid out, and no files yet.
  static Package layout_of(const ir::Program& program, const codegen::KernelSource& source);

 private:
  std::string_view api_;
  std::string_view default_architecture_;
};

}  // namespace variate::runtime
