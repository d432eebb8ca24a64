#include "variate/codegen/cuda/reconverge.hpp"

#include <set>

#include "variate/ir/build/rewrite.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::codegen::cuda {
namespace {

/// Finds the subgroup operations that a split warp may reach.
class SplitWarps {
 public:
  explicit SplitWarps(const ir::Function& kernel) : kernel_(kernel) {
    for (const ir::Instruction& each : kernel.instructions) {
      used_.insert(each.operands.begin(), each.operands.end());
    }
    follow(kernel.body, false);
  }

  const std::set<ir::ValueId>& reached() const { return reached_; }

 private:
  bool contains(const ir::Region& region, const std::function<bool(ir::ValueId)>& test) const {
    return std::ranges::any_of(region, [&](ir::ValueId id) {
      return test(id) || std::ranges::any_of(kernel_[id].regions, [&](const ir::Region& inner) {
               return contains(inner, test);
             });
    });
  }

  /// A loop that all must go round together cannot split a warp.
  bool may_poll(const ir::Region& body) const {
    const auto is_used_atomic = [&](ir::ValueId id) {
      return ir::info(kernel_[id].op).kind == ir::OpKind::atomic && used_.contains(id);
    };
    const auto is_collective = [&](ir::ValueId id) {
      return ir::info(kernel_[id].op).reach == ir::Reach::all;
    };
    return contains(body, is_used_atomic) && !contains(body, is_collective);
  }

  /// Returns whether a warp may be split at the region's end.
  bool follow(const ir::Region& region, bool is_split) {
    for (const ir::ValueId id : region) {
      const ir::Instruction& each = kernel_[id];
      if (each.op == ir::Op::loop) {
        // It may be left, or begun again, from anywhere in its body.
        is_split |=
            may_poll(each.regions[0]) || contains(each.regions[0], [&](ir::ValueId inner) {
              return kernel_[inner].op == ir::Op::loop && may_poll(kernel_[inner].regions[0]);
            });
        follow(each.regions[0], is_split);
      } else if (each.op == ir::Op::if_) {
        const bool after_then = follow(each.regions[0], is_split);
        is_split = follow(each.regions[1], is_split) || after_then;
      } else if (ir::info(each.op).reach == ir::Reach::all) {
        if (is_split && each.op != ir::Op::barrier) {
          reached_.insert(id);
        }
        is_split = false;
      }
    }
    return is_split;
  }

  const ir::Function& kernel_;
  std::set<ir::ValueId> used_;
  std::set<ir::ValueId> reached_;
};

}  // namespace

ir::Program reconverge(const ir::Program& program) {
  const SplitWarps warps(program.kernel);
  if (warps.reached().empty()) {
    return program;
  }
  return ir::rewrite_kernel(program, [&](ir::ValueId id, std::span<const AnyValue> /*values*/) {
    if (warps.reached().contains(id)) {
      barrier();
    }
    return std::optional<AnyValue>();
  });
}

}  // namespace variate::codegen::cuda
