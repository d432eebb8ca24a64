#pragma once

#include "variate/codegen/wgsl/wgsl.hpp"
#include "variate/runtime/backends/webgpu/layout.hpp"

namespace variate::runtime::webgpu {

/// A compiled WGSL module. It must be made, launched and destroyed under its context's lock.
class Pipeline {
 public:
  Pipeline(Context& context, codegen::WgslModule source);

  void launch(u64 workgroups, const Layout& layout) const;

 private:
  Owned create_group_layout() const;
  Owned compile() const;
  Owned bind(const Layout& layout) const;

  Context& context_;
  codegen::WgslModule source_;
  Owned group_layout_;
  Owned pipeline_;
  Owned arguments_;
  Owned tables_;
};

}  // namespace variate::runtime::webgpu
