#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "variate/distributions/keys/key.hpp"

namespace variate::test {

/// An engine's own words from `offset` on, made by a fill.
std::vector<u64> engine_words(std::string_view engine, Key key, u64 offset, u64 count);

using Oracle = std::function<std::vector<u64>(Key key, u64 offset, u64 count)>;

/// Compares `bits` with an outside implementation, over seeds, streams and offsets of every length
/// that the engine has room for, and the oracle.
void check_against(std::string_view engine, const Oracle& oracle, int stream_bits = 64);

}  // namespace variate::test
