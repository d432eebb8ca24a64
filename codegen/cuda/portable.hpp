#pragma once

#include <array>
#include <vector>

#include "variate/codegen/c_like/definitions.hpp"
#include "variate/ir/core/type.hpp"

namespace variate::codegen::cuda {

using Prelude = std::vector<Definition>;

inline constexpr std::array wide_integers = {DType::i32, DType::u32, DType::i64, DType::u64};

/// Drops the newline that opens a raw string.
void add(Prelude& prelude, const char* name, std::string_view text);

/// The types, then a vendor's `intrinsics`, then the helpers that are plain C++ on top of those.
/// The vendor supplies mul_wide, the saturating conversions to the wide integers, and whatever its
/// compiler lacks of CUDA's built-in functions. It adds the wide accesses of lines.hpp afterwards.
Prelude portable_prelude(const Prelude& intrinsics);

}  // namespace variate::codegen::cuda
