#include "variate/runtime/algorithms/elementwise/elementwise.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/algorithms/elementwise/profile.hpp"

namespace variate {
namespace {

constexpr const char* key_advice = "a RandomStream or a KeyArg takes a Key, which counts as two";

const Elementwise& identity() {
  static const auto& only =
      *new Elementwise("copy", [](const ir::Values& values) { return values; });
  return only;
}

/// So that a double may be given for a float on a device that has no f64.
MapInput converted(runtime::Argument number, DType to) {
  const ir::DefaultFloatMode float_mode;
  const auto convert = [&](DType next) {
    number = {.dtype = next,
              .bits = ir::evaluate(ir::Op::convert, next, number.dtype, {number.bits})};
  };
  if (is_narrow_float(to) || is_narrow_float(number.dtype)) {
    convert(DType::f32);
  }
  convert(to);
  return MapInput(number);
}

/// Makes `shape` the one that both broadcast to, and returns whether there is one.
bool broadcast(Shape& shape, const Shape& other) {
  const Shape shorter = shape.size() < other.size() ? std::exchange(shape, other) : other;
  for (std::size_t back = 1; back <= shorter.size(); ++back) {
    u64& length = shape[shape.size() - back];
    const u64 own = shorter[shorter.size() - back];
    if (own != length && own != 1 && length != 1) {
      return false;
    }
    length = own == 1 ? length : own;
  }
  return true;
}

}  // namespace

namespace runtime {

AnyValue ElementReader::next(std::optional<DType> dtype) {
  if (conversions_.size() == inputs_.size()) {
    throw InputError(
        fmt::format("{} takes more than the {} inputs that it was given; give one for each "
                    "parameter, where {}",
                    in_quotes(name_), inputs_.size(), key_advice));
  }
  const AnyValue input = inputs_[conversions_.size()];
  conversions_.push_back(dtype);
  return dtype ? cast(*dtype, input) : input;
}

Value<u64> ElementReader::next_of_key() {
  const AnyValue input = next();
  if (!is_integer(input.type().scalar) || size_of(input.type().scalar) != 8) {
    throw InputError(
        fmt::format("{} needs a Key where it was given {}; pass the inputs in the order of "
                    "its parameters",
                    in_quotes(name_), dtype_text(input.type().scalar)));
  }
  return cast<u64>(input);
}

ir::Values ElementReader::rest() {
  const std::span unread = inputs_.subspan(conversions_.size());
  conversions_.resize(inputs_.size());
  return {unread.begin(), unread.end()};
}

const std::vector<std::optional<DType>>& ElementReader::finish() const {
  if (conversions_.size() < inputs_.size()) {
    throw InputError(
        fmt::format("{} takes {} inputs, but was given {}; give one for each parameter, where {}",
                    in_quotes(name_), conversions_.size(), inputs_.size(), key_advice));
  }
  return conversions_;
}

Mapped zip(std::span<const AnyTensor> tensors) {
  return identity().apply({tensors.begin(), tensors.end()});
}

}  // namespace runtime

struct Elementwise::State {
  runtime::ElementBody body;
  std::string name;
  Math math;
  u64 id;
  std::mutex mutex = {};
  /// By the inputs' dtypes, of which a short string holds enough without allocating.
  std::map<std::string, runtime::Profile> profiles = {};
};

Elementwise::Elementwise(runtime::ElementBody body, std::string name, Math math) {
  static std::atomic<u64> last_id = 0;
  state_ = std::make_shared<State>(std::move(body), std::move(name), math, ++last_id);
}

Mapped Elementwise::apply(std::vector<MapInput> inputs) const {
  return {*this, std::move(inputs)};
}

const std::string& Elementwise::name() const {
  return state_->name;
}

Math Elementwise::math() const {
  return state_->math;
}

u64 Elementwise::id() const {
  return state_->id;
}

const runtime::ElementBody& Elementwise::body() const {
  return state_->body;
}

const runtime::Profile& Elementwise::profile(std::span<const MapInput> inputs) const {
  std::string key;
  for (const MapInput& input : inputs) {
    key += static_cast<char>(input.dtype());
  }
  const std::scoped_lock lock(state_->mutex);
  if (const auto known = state_->profiles.find(key); known != state_->profiles.end()) {
    return known->second;
  }
  std::vector<DType> dtypes(inputs.size());
  std::ranges::transform(inputs, dtypes.begin(), &MapInput::dtype);
  return state_->profiles.try_emplace(key, *this, dtypes).first->second;
}

Mapped::Mapped(const AnyTensor& tensor) : Mapped(identity(), std::vector<MapInput>(1, tensor)) {}

Mapped::Mapped(std::initializer_list<AnyTensor> tensors) : Mapped(runtime::zip(tensors)) {}

Mapped::Mapped(Elementwise function, std::vector<MapInput> inputs)
    : function_(std::move(function)),
      inputs_(std::move(inputs)),
      profile_(&function_.profile(inputs_)) {
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const AnyTensor* tensor = inputs_[k].tensor();
    const std::optional<DType> conversion = profile_->conversions[k];
    if (tensor == nullptr && conversion && conversion != inputs_[k].dtype()) {
      inputs_[k] = converted(inputs_[k].argument(), *conversion);
    } else if (const Shape before = shape_;
               tensor != nullptr && !broadcast(shape_, tensor->shape())) {
      throw InputError(fmt::format(
          "{} has inputs of the shapes {} and {}, which do not broadcast; make each "
          "of their last axes equal, or 1",
          in_quotes(function_.name()), shape_text(before), shape_text(tensor->shape())));
    }
  }
}

Mapped Mapped::over(const Shape& shape) const {
  Mapped wider = *this;
  if (!broadcast(wider.shape_, shape) || wider.shape_ != shape) {
    throw InputError(
        fmt::format("{} has inputs of the shape {}, which does not broadcast to {}; make each of "
                    "their last axes 1, or as long",
                    in_quotes(function_.name()), shape_text(shape_), shape_text(shape)));
  }
  return wider;
}

Mapped Mapped::within(const Shard& shard) const {
  Mapped part = *this;
  part.shard_ = shard.shape.empty() && shard.origin.empty() ? std::nullopt : std::optional(shard);
  return part;
}

Mapped Mapped::from(u64 first) const {
  Mapped later = *this;
  later.first_ = first;
  return later;
}

Mapped Mapped::in_rows(std::size_t axes) const {
  Mapped rows = *this;
  rows.row_axes_ = axes;
  return rows;
}

const std::vector<DType>& Mapped::dtypes() const {
  return profile_->stages.back().results;
}

Mapped Mapped::with(Elementwise function, std::vector<MapInput> inputs) const {
  Mapped other(std::move(function), std::move(inputs));
  other.shape_ = shape_;
  other.shard_ = shard_;
  other.first_ = first_;
  other.row_axes_ = row_axes_;
  return other;
}

}  // namespace variate
