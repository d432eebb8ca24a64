#include "variate/distributions/model/broadcast.hpp"

#include <fmt/core.h>

#include "variate/runtime/support/interrupt.hpp"

namespace variate {
namespace {

/// These limits keep the index of an entry, even in a matrix, within a u32.
constexpr u64 longest_vector = u64{1} << 30;
constexpr u64 longest_matrix_side = u64{1} << 12;

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    u64& length = result[result.size() - shorter.size() + axis];
    if (length == 1) {
      length = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != length) {
      return std::nullopt;
    }
  }
  return result;
}

u64 own_length(const Family& family, const ParamInfo& info, const Shape& shape) {
  const u64 longest = info.rank == 1 ? longest_vector : longest_matrix_side;
  const bool is_square = info.rank == 1 || shape[shape.size() - 2] == shape.back();
  if (!is_square || shape.back() == 0 || shape.back() > longest) {
    throw InputError(fmt::format(
        "{}: {} has the shape {}; make it {} 1 to {}", family.name(), info.name, shape_text(shape),
        info.rank == 1 ? "a vector of" : "a square with sides of", longest));
  }
  return shape.back();
}

bool is_host_number(const Param& param) {
  return param.is_on_host() && param.shape().empty();
}

/// The value of a parameter that sets the shape. Empty for one that `check` is going to refuse.
std::optional<u64> sample_length(const Distribution& distribution, const std::string& name) {
  const Family& family = distribution.family();
  const Param& param = distribution.params()[family.find_param(name)];
  if (!param.is_given() || element_count(param.shape()) > 1) {
    return std::nullopt;
  }
  if (!is_host_number(param)) {
    throw InputError(fmt::format(
        "{}: {} sets the output's length only as one number on the host, with no axis; give {}",
        family.name(), name, family.description.sample == Sample::scalar ? "size" : "it so"));
  }
  const Number length = param.is_array() ? param.array()[0] : param.number();
  if (!range::count.contains(length)) {
    return std::nullopt;
  }
  return static_cast<u64>(std::min<Number>(length, ~u64{0}));
}

/// Maps a row-major index in the shape `whole` to the index in `own` that it is broadcast from.
u64 source_of(u64 place, const Shape& whole, const Shape& own) {
  u64 source = 0;
  u64 stride = 1;
  for (std::size_t back = 1; back <= own.size(); ++back) {
    const u64 length = own[own.size() - back];
    source += (length == 1 ? 0 : place % length) * stride;
    stride *= length;
    place /= whole[whole.size() - back];
  }
  return source;
}

}  // namespace

Shape batch_shape(const ParamInfo& info, const Param& param) {
  const Shape& shape = param.shape();
  return shape.first(shape.size() - std::min<std::size_t>(info.rank, shape.size()));
}

Shape batch_shape(const Distribution& distribution) {
  Shape shape;
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const ParamInfo& info = distribution.family().description.params[k];
    const Shape own = batch_shape(info, distribution.params()[k]);
    const std::optional<Shape> joint = broadcast(shape, own);
    if (!joint) {
      throw InputError(fmt::format(
          "{}: {} of shape {} does not broadcast with the shape {} of the parameters before it",
          distribution.family().name(), info.name, shape_text(own), shape_text(shape)));
    }
    shape = *joint;
  }
  return shape;
}

Params set_at(const Distribution& distribution, const Shape& shape, u64 place) {
  runtime::Interruptible::poll_at(place);
  Params numbers;
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const Param& param = distribution.params()[k];
    const bool varies = param.is_array() && distribution.family().description.params[k].rank == 0;
    numbers[k] = varies ? param.array()[source_of(place, shape, param.shape())] : param;
  }
  return numbers;
}

void read_broadcast(const Array& array, const Shape& shape, u64 first, std::span<u64> bits) {
  // Read a row at a time, since along the last axis the array is either contiguous or constant.
  const bool is_full = array.size() == element_count(shape);
  const u64 row = is_full ? array.size() : shape.back();
  const bool stands_still = !is_full && (array.shape().empty() || array.shape().back() == 1);
  while (!bits.empty()) {
    const std::span part = bits.first(std::min<u64>(bits.size(), row - first % row));
    array.read_bits(source_of(first, shape, array.shape()), stands_still ? part.first(1) : part);
    if (stands_still) {
      std::ranges::fill(part, part.front());
    }
    first += part.size();
    bits = bits.subspan(part.size());
  }
}

u64 vector_length(const Distribution& distribution) {
  const Family& family = distribution.family();
  u64 length = 0;
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    const ParamInfo& info = family.description.params[k];
    const Shape& shape = distribution.params()[k].shape();
    if (info.rank == 0 || info.is_packed || shape.size() < static_cast<std::size_t>(info.rank)) {
      continue;
    }
    const u64 own = own_length(family, info, shape);
    if (length != 0 && own != length) {
      throw InputError(fmt::format("{}: {} is for {} entries, but the parameter before it for {}",
                                   family.name(), info.name, own, length));
    }
    length = own;
  }
  const Description& description = family.description;
  if (length == 0 && description.sample != Sample::scalar && !description.length_param.empty()) {
    const u64 longest = description.sample == Sample::matrix ? longest_matrix_side : longest_vector;
    length = sample_length(distribution, description.length_param).value_or(0);
    if (length > longest) {
      throw InputError(fmt::format("{}: {} must be at most {}, not {}", family.name(),
                                   description.length_param, longest, length));
    }
  }
  return length;
}

std::size_t sample_axes(Sample sample) {
  switch (sample) {
    case Sample::scalar:
    case Sample::pick: return 0;
    case Sample::vector:
    case Sample::ordering: return 1;
    case Sample::matrix: break;
  }
  return 2;
}

std::optional<u64> point_width(const Distribution& distribution) {
  const Family& family = distribution.family();
  const std::string& name = family.description.width_param;
  if (name.empty() || !is_host_number(distribution.params()[family.find_param(name)])) {
    return std::nullopt;
  }
  return sample_length(distribution, name);
}

Shape output_shape(const Distribution& distribution, const std::optional<Shape>& size) {
  const Family& family = distribution.family();
  const Description& description = family.description;
  Shape shape = size ? *size : batch_shape(distribution);
  if (description.sample == Sample::vector || description.sample == Sample::matrix) {
    for (std::size_t axis = 0; axis < sample_axes(description.sample); ++axis) {
      shape.push_back(vector_length(distribution));
    }
  } else if (description.sample == Sample::ordering && (!size || size->empty())) {
    shape.push_back(1);
  } else if (!size) {
    for (const std::string* name : {&description.length_param, &description.width_param}) {
      if (const auto length = name->empty() ? std::nullopt : sample_length(distribution, *name)) {
        shape.push_back(*length);
      }
    }
  }
  return shape;
}

}  // namespace variate
