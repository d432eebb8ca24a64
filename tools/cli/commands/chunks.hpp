#pragma once

#include <functional>

#include "tools/cli/input/request.hpp"
#include "tools/cli/output/elements.hpp"

namespace variate::cli {

/// Small enough to be still in the CPU's cache when it is written out, and large enough that a
/// launch costs nothing beside it.
inline constexpr u64 chunk_bytes = u64{4} << 20;

using ChunkVisitor = std::function<void(Elements)>;

/// Compiles what the first chunk needs, so that no output is begun if that fails.
void prepare_chunks(const Request& request, const Device& device);

/// Makes the request's values a chunk at a time, and shows each chunk in order to `inspect` and
/// then to `consume`. While the calling thread consumes one, another makes and inspects the next.
void for_each_chunk(const Request& request, const Device& device, const ChunkVisitor& inspect,
                    const ChunkVisitor& consume);

}  // namespace variate::cli
