#pragma once

#include <nanobind/nanobind.h>

#include "variate/distributions/fill/plan/options.hpp"
#include "variate/distributions/keys/key.hpp"

namespace variate::python {

/// The state of a Generator. The GIL guards it.
class Streams {
 public:
  Streams(Key first, FillOptions options)
      : first_stream_(first.stream), next_(first), options_(std::move(options)) {}

  const FillOptions& options() const { return options_; }
  Key next() const { return next_; }

  Key take() { return {next_.seed, next_.stream++}; }
  /// Undoes a `take`, unless another has followed it.
  void give_back(u64 stream) { next_.stream -= next_.stream == stream + 1 ? 1 : 0; }
  /// Goes on from that key. It may repeat streams on purpose, so it shares nothing any more.
  void restart(Key next);

  /// From now on, notes how far it has been drawn from in two words that forked processes share.
  void share(const nanobind::object& words);
  /// Throws if another process of a fork has drawn from that stream.
  void claim(u64 stream) const;

 private:
  u64 first_stream_;
  Key next_;
  FillOptions options_;
  nanobind::object shared_owner_;
  /// The number of streams that were drawn, and the process that drew the last.
  u64* shared_ = nullptr;
};

void define_streams(nanobind::module_& module);

}  // namespace variate::python
