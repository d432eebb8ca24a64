#pragma once

#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// Where a launch's buffers lie, for a device that limits the size of a binding and cannot bind the
/// same memory twice. The default is a binding of its own for each buffer.
struct Placement {
  /// Memory that is bound once, for all the buffers in it.
  struct Region {
    /// The buffer parameters, in their order. They have one dtype.
    std::vector<std::size_t> parameters;
    u32 pages = 1;

    bool operator==(const Region&) const = default;
  };

  std::vector<Region> regions;
  /// The size of every page that is not the last of its region.
  u32 page_bytes = 1 << 27;

  bool operator==(const Placement&) const = default;
};

/// What a launch gives to one parameter of a LegalProgram.
struct WordSource {
  enum class Part : u8 {
    value,   // the scalar's word #
    size,    // word # of the buffer's size
    offset,  // the elements from the start of its region to the buffer
    page,    // page # of the region that the buffer is the first in
  };

  /// Which of the old program's parameters.
  std::size_t parameter = 0;
  Part part = Part::value;
  u32 number = 0;
};

struct LegalProgram {
  ir::Program program;
  /// One for each of its parameters if they have been made words, and otherwise empty.
  std::vector<WordSource> sources;
};

}  // namespace variate::codegen
