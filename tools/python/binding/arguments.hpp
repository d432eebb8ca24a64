#pragma once

#include "tools/python/binding/families.hpp"
#include "tools/python/binding/fills.hpp"
#include "tools/python/binding/loans.hpp"
#include "variate/distributions/fill/fill.hpp"

/// Converts Python's arguments to the library's types. A wrong type raises a TypeError.
namespace variate::python {

/// Stands for a parameter of which only the shape is known yet.
struct Placeholder {
  Shape shape;
};

/// Whether an argument is there, and is not None.
inline bool is_given(nb::handle argument) {
  return argument.is_valid() && !argument.is_none();
}

/// The view lives as long as the Python string.
std::string_view to_text(nb::handle text, const char* name);
/// An integer from 0 to 2^64 - 1.
u64 to_word(nb::handle number, const char* name);
Shape to_shape(nb::handle lengths, const char* name);
nb::tuple from_shape(const Shape& shape);

/// Empty unless it is a variate.Key.
std::optional<Key> to_host_key(nb::handle key);
/// Takes a Key, a list of them, or an array of their words. With `copies`, an array on the host is
/// only read, for the caller to upload.
AnyKey to_key(nb::handle key, Loans& loans, bool copies = false);

/// From the tuple (first, shard, engine, math).
FillOptions to_options(const nb::tuple& options);
/// Those that were left out are null.
FillOptions to_options(nb::handle first, nb::handle shard, nb::handle engine, nb::handle math);
Buffer<u32> to_status(nb::handle status, Loans& loans);

/// `params` has an item for each parameter, which is None for the default. Lists become Arrays,
/// and tensors are borrowed. A NumPy array counts as a list unless `borrows_numpy`.
Distribution to_distribution(const Family& family, const nb::tuple& params, Loans& loans,
                             bool borrows_numpy = false);
Distribution to_distribution(const Family& family, std::span<const nb::handle> params, Loans& loans,
                             bool borrows_numpy = false);

}  // namespace variate::python
