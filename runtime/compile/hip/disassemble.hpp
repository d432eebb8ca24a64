#pragma once

#include <string>
#include <string_view>

namespace variate::runtime::hip {

/// The instructions in one of hiprtc's code objects, for reading. AMD's code object manager, which
/// hiprtc is built on, decodes them.
std::string disassemble(std::string_view code_object, std::string_view architecture);

}  // namespace variate::runtime::hip
