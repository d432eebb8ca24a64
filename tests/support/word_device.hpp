#pragma once

#include "variate/codegen/legalize/legalize.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::test {

/// A target with only bool, i32, u32 and f32, and no mul_hi.
inline constexpr codegen::Capabilities only_words{.has_f16_conversion = false,
                                                  .has_bf16_conversion = false,
                                                  .has_typed_memory = false,
                                                  .has_narrow_values = false,
                                                  .has_wide_integers = false,
                                                  .has_mul_hi = false,
                                                  .has_subgroups = false,
                                                  .has_float_atomics = false,
                                                  .has_shared_lines = false};

/// Another device's back end, given each kernel as it is lowered for a target with 32-bit words
/// alone. Buffers are cut into pages of `page_bytes`.
Device lowered_to_words(std::shared_ptr<runtime::Backend> inner, u32 page_bytes);

}  // namespace variate::test
