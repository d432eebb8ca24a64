#pragma once

#include "variate/ir/front/line.hpp"

namespace variate {

/// One round of AES encryption, as x86's AESENC: ShiftRows, SubBytes, MixColumns, and an xor with
/// the round's key. Both lines have four words, which hold the 16 bytes in little-endian order.
/// A device with no such instruction uses a table, so its timing may reveal the data.
Line<u32> aes_round(const Line<u32>& state, const Line<u32>& key,
                    SourceLine where = SourceLine::here());

/// The same without MixColumns, as AESENCLAST.
Line<u32> aes_last_round(const Line<u32>& state, const Line<u32>& key,
                         SourceLine where = SourceLine::here());

}  // namespace variate
