#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::test {

/// Another device's back end, given each kernel as it is lowered for a target with 32-bit words
/// alone. Buffers are cut into pages of `page_bytes`.
Device lowered_to_words(std::shared_ptr<runtime::Backend> inner, u32 page_bytes);

}  // namespace variate::test
