#pragma once

#include "tools/python/binding/arguments.hpp"

namespace variate::python {

/// A distribution that calls have asked for. The GIL guards it.
class Asked {
 public:
  explicit Asked(Distribution distribution) : distribution_(std::move(distribution)) {}

  const Distribution& distribution() const { return distribution_; }

  /// A prepared fill for that output, if one is kept, or else null. The options must have no shard.
  std::shared_ptr<const PreparedFill> prepared_for(const AnyTensor& out,
                                                   const FillOptions& options) const;
  /// Notes a fill that none served, and says whether to prepare one like it.
  bool note_fill(const AnyTensor& out, const FillOptions& options);
  void keep(std::shared_ptr<const PreparedFill> prepared, const AnyTensor& out,
            const FillOptions& options);

  /// The bits of the one value that a fill with that key gives on the CPU. Once it has been asked
  /// for many, it makes those of the next streams in the same launch, and keeps them.
  u64 single_value(DType dtype, Key key, const FillOptions& options);

 private:
  struct Batch {
    static constexpr u64 size = 128;

    DType dtype;
    Math math;
    Key first;
    std::array<u64, size> bytes = {};
  };

  Batch draw_batch(DType dtype, Key first, const FillOptions& options) const;

  Distribution distribution_;
  /// Of the last fill: its first index, engine, math mode and number of values.
  std::tuple<u64, const Engine*, Math, u64> last_ = {};
  u64 repeats_ = 0;
  std::shared_ptr<const PreparedFill> prepared_;
  u64 single_values_ = 0;
  std::unique_ptr<Batch> batch_;
};

/// The last few distributions of one function whose parameters were all constants. A loop mostly
/// passes the same ones each time, and this spares it converting and checking them again.
class RecentCalls {
 public:
  /// A parameter that was left out is null.
  std::shared_ptr<Asked> find_or_make(const Family& family, std::span<const nb::handle> params,
                                      Loans& loans);

 private:
  struct Entry {
    std::array<nb::object, max_params> params;
    std::shared_ptr<Asked> asked;
  };

  std::array<Entry, 4> entries_;
  std::size_t oldest_ = 0;
};

}  // namespace variate::python
