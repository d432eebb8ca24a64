#pragma once

#include "tools/python/binding/fills.hpp"
#include "tools/python/binding/loans.hpp"
#include "variate/distributions/fill/fill.hpp"

/// Converts Python's arguments to the library's types. A wrong type raises a TypeError.
namespace variate::python {

/// Stands for a parameter of which only the shape is known yet.
struct Placeholder {
  Shape shape;
};

/// The view lives as long as the Python string.
std::string_view to_text(nb::handle text, const char* name);
/// An integer from 0 to 2^64 - 1.
u64 to_word(nb::handle number, const char* name);
Shape to_shape(nb::handle lengths, const char* name);
nb::tuple from_shape(const Shape& shape);

/// Takes a Key, a list of them, or an array of their words. With `copies`, an array on the host is
/// only read, for the caller to upload.
AnyKey to_key(nb::handle key, Loans& loans, bool copies = false);

/// From the tuple (first, shard, engine, math).
FillOptions to_options(const nb::tuple& options);
Buffer<u32> to_status(nb::handle status, Loans& loans);

const Family& family_at(std::size_t place);

/// `params` has an item for each parameter, which is None for the default. Lists are copied and
/// checked, and tensors borrowed. A NumPy array counts as a list unless `borrows_numpy`.
Distribution to_distribution(const Family& family, const nb::tuple& params, Loans& loans,
                             bool borrows_numpy = false);

}  // namespace variate::python
