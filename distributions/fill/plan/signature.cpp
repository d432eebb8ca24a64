#include "variate/distributions/fill/plan/signature.hpp"

#include <bit>

#include <fmt/core.h>

#include "variate/distributions/engines/traversal.hpp"

namespace variate::sampling {
namespace {

ParamSource source_of(const ParamInfo& info, const Param& param) {
  if (param.is_tensor()) {
    return {ParamSource::Kind::tensor, param.tensor().dtype()};
  }
  if (!param.is_on_host()) {
    throw InputError(fmt::format(
        "fill needs a number, an Array or a tensor for {}; inside a kernel, use draw", info.name));
  }
  const bool is_broadcast = param.is_array() && info.range.kind != Range::Kind::weights;
  return {is_broadcast ? ParamSource::Kind::array : ParamSource::Kind::argument};
}

bool is_run(const runtime::BoxAxis& axis) {
  const auto is_dense_or_fixed = [](u64 step) { return step <= 1; };
  return axis.steps[index_cursor] == 1 && axis.steps[out_cursor] == 1 &&
         axis.steps[key_cursor] == 0 && std::ranges::all_of(axis.steps, is_dense_or_fixed);
}

Pattern pattern_of(const Layout& layout, const Signature& signature, const Engine& engine,
                   DeviceKind device) {
  const runtime::BoxAxis& last = layout.axes.back();
  const bool is_one_run = layout.axes.size() == 1 && is_run(last);
  const auto is_argument = [](const ParamSource& source) {
    return source.kind == ParamSource::Kind::argument;
  };
  if (is_one_run && !layout.has_device_keys && std::ranges::all_of(signature.params, is_argument)) {
    return Pattern::flat;
  }
  const Traversal traversal = traversal_of(engine);
  if (traversal.order == Traversal::Order::rounds) {
    throw InputError(fmt::format(
        "{} cannot jump, so it fills only a contiguous run from scalar parameters; use another "
        "engine",
        engine.name));
  }
  const u64 shortest_row =
      device == DeviceKind::gpu ? traversal.shortest_row_on_gpu : traversal.shortest_row_elsewhere;
  const bool has_rows = is_one_run || (is_run(last) && last.size >= shortest_row);
  return has_rows && engine.has_random_access() ? Pattern::rows : Pattern::scattered;
}

}  // namespace

runtime::WalkForm Blocks::plan(Layout& layout) const {
  // A prepared fill may be given memory of any alignment, so its kernel tests that.
  std::array<runtime::CursorInfo, cursor_count> cursors;
  for (runtime::CursorInfo& cursor : std::span(cursors).subspan(out_cursor)) {
    cursor.bytes = size_of(dtype);
    cursor.lead = std::nullopt;
  }
  return plan_walk(layout, {device, cursors, line, line});
}

bool Signature::is_general() const {
  return special == Specialization() &&
         std::ranges::count(params, ParamSource::Kind::borrowed, &ParamSource::kind) == 0;
}

bool Signature::may_find_problems() const {
  return has_mask || std::ranges::count(params, ParamSource::Kind::tensor, &ParamSource::kind) > 0;
}

bool Signature::moves(std::size_t cursor) const {
  if (cursor >= first_param_cursor) {
    return params[cursor - first_param_cursor].kind != ParamSource::Kind::argument;
  }
  return cursor != key_cursor || has_device_keys;
}

bool is_filtered(const Signature& signature, const Distribution& distribution) {
  const Family& family = distribution.family();
  bool has_filter = signature.has_log_prob;
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const ParamInfo& info = family.description.params[k];
    has_filter |=
        info.is_optional && !info.is_packed && !family.is_left_out(k, distribution.params()[k]);
  }
  return has_filter;
}

Signature signature_of(const Layout& layout, const Distribution& distribution, const Engine& engine,
                       DeviceKind device) {
  const Description& description = distribution.family().description;
  Signature signature{.rank = layout.axes.size(), .has_device_keys = layout.has_device_keys};
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    signature.params[k] = source_of(description.params[k], distribution.params()[k]);
    signature.has_mask |=
        description.params[k].is_packed && signature.moves(first_param_cursor + k);
  }
  if (description.sample != Sample::scalar) {
    signature.pattern = Pattern::vectors;
    signature.has_log_prob = layout.log_prob_shift.has_value();
    signature.has_team =
        layout.entries >= description.shared_from || is_filtered(signature, distribution);
    return signature;
  }
  signature.pattern = pattern_of(layout, signature, engine, device);
  if (signature.pattern == Pattern::rows) {
    --signature.rank;
    for (std::size_t k = 0; k < max_params; ++k) {
      signature.params[k].varies_in_row = layout.axes.back().steps[first_param_cursor + k] != 0;
    }
  }
  return signature;
}

}  // namespace variate::sampling
