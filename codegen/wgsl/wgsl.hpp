#pragma once

#include <span>

#include "variate/codegen/legalize/floats.hpp"
#include "variate/codegen/legalize/word_memory.hpp"
#include "variate/ir/text/listing.hpp"

namespace variate::codegen {

/// By default, what every WebGPU device allows.
struct WgslLimits {
  u32 workgroup_size = 256;
  u32 shared_bytes = 16 << 10;
  u32 storage_buffers = 8;
  u32 argument_bytes = 64 << 10;
};

/// GPUs fuse an fma and round conversions to the nearest, but only estimate the other two.
inline constexpr Inexact inexact_on_gpus{.divide = true, .sqrt = true};
/// WGSL promises none of them.
inline constexpr Inexact inexact_anywhere{
    .fma = true, .divide = true, .sqrt = true, .from_integer = true};

struct WgslOptions {
  WgslLimits limits = {};
  Inexact inexact = inexact_on_gpus;
  Placement placement = {};
  /// Makes source for people to read, with small tables inline and rounds as loops. Without it,
  /// tables are bound and rounds are unrolled, which leaves less to a driver's compiler.
  bool is_standalone = true;
  ir::Tags tags = ir::Tags::off;
  /// Takes the high half of a product from wgpu's own 64-bit integers, which WGSL lacks.
  bool has_int64 = false;
};

/// A module, and what to bind in group 0: the arguments, each buffer, and any tables.
struct WgslModule {
  struct Buffer {
    WordSource source;
    bool is_written = false;
  };

  /// The uniform buffer starts with the number of workgroups, and a 0.
  static constexpr std::size_t leading_words = 2;

  std::string text;
  std::string entry_point;
  /// The other words of the uniform buffer.
  std::vector<WordSource> arguments;
  std::vector<Buffer> buffers;
  std::vector<u32> tables;
};

/// By default it uses no optional feature. Throws an InputError for f64, and for what is over the
/// limits.
WgslModule print_wgsl(const ir::Program& program, const WgslOptions& options = {});

/// As `print_c_like_functions`. A 64-bit integer is a vec2u, and a narrow value fills a word.
std::string print_wgsl_functions(const ir::Program& program, std::span<const std::string> entries,
                                 Inexact inexact);

}  // namespace variate::codegen
