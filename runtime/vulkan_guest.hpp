#pragma once

#include "variate/runtime/interop/vulkan_guest.hpp"
