#include "variate/ir/front/aes.hpp"

#include <array>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/core/aes.hpp"

namespace variate {
namespace {

Line<u32> add_round(const Line<u32>& state, const Line<u32>& key, bool is_last, SourceLine where) {
  return Line<u32>(ir::Builder::current(where).add({.op = ir::Op::aes_round,
                                                    .type = {DType::u32, ir::aes_words},
                                                    .immediate = is_last ? 1U : 0U,
                                                    .where = where},
                                                   std::array{state.any(), key.any()}));
}

}  // namespace

Line<u32> aes_round(const Line<u32>& state, const Line<u32>& key, SourceLine where) {
  return add_round(state, key, false, where);
}

Line<u32> aes_last_round(const Line<u32>& state, const Line<u32>& key, SourceLine where) {
  return add_round(state, key, true, where);
}

}  // namespace variate
