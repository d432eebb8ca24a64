#include "variate/codegen/wgsl/reserved.hpp"

#include <algorithm>

#include "variate/codegen/wgsl/operations.hpp"

namespace variate::codegen::wgsl {
namespace {

constexpr std::string_view words =
    // Keywords.
    " alias break case const const_assert continue continuing default diagnostic discard else"
    " enable false fn for if let loop override requires return struct switch true var while"
    // Reserved words.
    " NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await"
    " become binding_array cast catch class co_await co_return co_yield coherent column_major"
    " common compile compile_fragment concept const_cast consteval constexpr constinit crate"
    " debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends"
    " extern external fallthrough filter final finally friend from fxgroup get goto groupshared"
    " highp impl implements import inline instanceof interface layout lowp macro macro_rules match"
    " mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation"
    " non_coherent noncoherent noperspective null nullptr of operator package packoffset partition"
    " pass patch pixelfragment precise precision premerge priv protected pub public readonly ref"
    " regardless register reinterpret_cast require resource restrict self set shared sizeof smooth"
    " snorm static static_assert static_cast std subroutine super target template this thread_local"
    " throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use"
    " using varying virtual volatile wgsl where with writeonly yield"
    // Predeclared names, which a program could hide but would then lose.
    " array atomic bitcast bool f16 f32 f64 i32 i64 u32 u64 ptr sampler vec2 vec3 vec4 vec2f vec2i"
    " vec2u vec3f vec3i vec3u vec4f vec4i vec4u function private read read_write storage uniform"
    " workgroup write abs cos countLeadingZeros countOneBits dot exp floor fma log max min round"
    " select sin sqrt atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad"
    " atomicMax atomicMin atomicOr atomicStore atomicXor storageBarrier workgroupBarrier"
    " workgroupUniformLoad"
    // Names that naga takes for its own even where a program has declared them.
    " vec2h vec3h vec4h sampler_comparison acceleration_structure ray_query RayDesc RayIntersection"
    // Names that the dialect writes itself.
    " Arguments Tables arguments tables launched grid_place grid_size local_index workgroup_index"
    " keep zero unknown_zero barrier cas_at cas_new cas_expected cas_found ";

bool is_of_naga_family(std::string_view name) {
  const bool is_matrix = name.size() >= 6 && name.starts_with("mat") && name[4] == 'x';
  return is_matrix || name.starts_with("texture_") || name.starts_with("RAY_");
}

}  // namespace

bool is_reserved(std::string_view name) {
  return is_among(words, name) || is_of_naga_family(name) ||
         std::ranges::find(prelude(), name, &Definition::name) != prelude().end();
}

}  // namespace variate::codegen::wgsl
