#pragma once

#include "variate/codegen/legalize/floats.hpp"
#include "variate/codegen/legalize/word_memory.hpp"

namespace variate::codegen {

/// By default, what every WebGPU device allows.
struct WgslLimits {
  u32 workgroup_size = 256;
  u32 shared_bytes = 16 << 10;
  u32 storage_buffers = 8;
  u32 argument_bytes = 64 << 10;
};

/// By default, the module gives exact results on any device.
struct WgslOptions {
  WgslLimits limits = {};
  Inexact inexact = {.fma = true, .divide = true, .sqrt = true, .from_integer = true};
  Placement placement = {};
};

/// A module, and what to bind in group 0: the arguments, each buffer, and any tables.
struct WgslModule {
  struct Buffer {
    WordSource source;
    bool is_written = false;
  };

  std::string text;
  std::string entry_point;
  /// The words of the uniform buffer that follow the number of workgroups. After them comes a 0.
  std::vector<WordSource> arguments;
  std::vector<Buffer> buffers;
  std::vector<u32> tables;
};

/// Uses no optional feature. Throws an InputError for f64, and for what is over the limits.
WgslModule print_wgsl(const ir::Program& program, const WgslOptions& options = {});

}  // namespace variate::codegen
