#pragma once

#include <span>
#include <string>
#include <string_view>

#include "variate/distributions/keys/key_arg.hpp"
#include "variate/ir/front/line.hpp"

namespace variate {

class Recurrence;

/// A place in an engine's sequence. It is only a line of words, so a kernel can keep it in a Var,
/// or store it in a buffer for a later kernel to resume.
using EngineState = Line<u32>;

struct EngineStep {
  EngineState state;
  /// Of the engine's own type.
  AnyValue word;
};

/// A source of random words: a sequence for each key.
struct Engine {
  enum class Kind : u8 {
    counter,     // any block of words can be computed alone
    sequential,  // a recurrence that can jump ahead
    workgroup,   // a recurrence whose state a whole workgroup shares
    quasi,       // a word for each dimension of each point
  };

  std::string_view name;
  std::string_view summary;
  Kind kind = Kind::counter;
  /// The type of its own words, which is the default dtype of `bits`.
  DType word = DType::u32;

  /// Streams go up to 2^stream_bits, and each has 2^length_bits words, or points. A fill that
  /// reaches beyond is refused, as it would repeat words.
  int stream_bits = 64;
  int length_bits = 66;
  // The members from here to `start` are how an engine is made, and may change between releases.

  /// Which method `discrete` uses unless told: the alias method, or else the CDF.
  bool prefers_alias = false;

  /// For a counter-based engine: how many 32-bit words a block has, which is a power of two, and
  /// the block itself. Its index comes in halves, as the upper one is often known for a whole tile.
  int block_words = 1;
  Line<u32> (*block)(const KeyArg& key, Value<u32> low, Value<u32> high) = nullptr;
  /// What feeds distributions instead, where the engine's own blocks differ from its paper's.
  decltype(block) fair_block = nullptr;
  /// For a sequential engine.
  const Recurrence& (*recurrence)() = nullptr;
  /// For a quasi-random engine.
  bool is_scrambled = false;

  bool is_quasi() const { return kind == Kind::quasi; }
  /// Whether one invocation can reach any word by itself.
  bool has_random_access() const { return kind == Kind::counter || kind == Kind::sequential; }
  /// Otherwise it refuses some seeds or streams, so the host must see each key.
  bool takes_every_key() const { return stream_bits == 64 && kind != Kind::sequential; }

  // Direct use in a kernel, of a counter-based or a sequential engine. Offsets and counts are in
  // the engine's own words, and its limits are not checked.

  EngineState start(const KeyArg& key, const Operand<u64>& offset = 0) const;
  EngineStep step(const EngineState& state) const;
  /// The same as `count` steps, in logarithmic time at most.
  EngineState skip(const EngineState& state, const Operand<u64>& count) const;
};

/// The default first.
std::span<const Engine* const> engines();
const Engine& default_engine();
/// Throws an InputError that suggests the nearest name.
const Engine& find_engine(std::string_view name);

/// Which engine to use: the default, one by its name, or an Engine that outlives this.
class EngineRef {
 public:
  EngineRef(const Engine& engine = default_engine()) : engine_(&engine) {}
  EngineRef(const Engine&& temporary) = delete;

  EngineRef(std::string_view name) : engine_(&find_engine(name)) {}
  EngineRef(const std::string& name) : EngineRef(std::string_view(name)) {}
  /// Null is no engine's name.
  EngineRef(const char* name) : EngineRef(std::string_view(name == nullptr ? "" : name)) {}

  const Engine& operator*() const { return *engine_; }
  const Engine* operator->() const { return engine_; }
  bool operator==(const EngineRef&) const = default;

 private:
  const Engine* engine_;
};

}  // namespace variate
