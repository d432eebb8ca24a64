#pragma once

#include <span>

#include "tools/python/binding/xla_abi.hpp"

namespace variate::python::xla {

struct Target {
  const char* name;
  const char* platform;
  Handler* handler;
};

/// The custom calls that variate.jax registers. variate/jax/_calls.py writes what they read.
std::span<const Target> targets();

}  // namespace variate::python::xla
