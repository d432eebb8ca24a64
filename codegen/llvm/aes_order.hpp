#pragma once

#include <optional>
#include <span>

#include "variate/codegen/llvm/uniformity.hpp"

namespace variate::codegen::llvm {

/// The store that takes the four words of an `aes_round` in order, if each gets there through the
/// same operations and nothing else sees them. It is then no matter which word of which lane lies
/// where in the four vectors, so the blocks need no transposing, after the round or for the store.
/// That holds only if all lanes run the round.
std::optional<ir::ValueId> find_store_of_blocks(const ir::Program& program,
                                                std::span<const Pattern> patterns,
                                                ir::ValueId round);

}  // namespace variate::codegen::llvm
