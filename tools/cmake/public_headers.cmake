# Sets `result` to the headers that users include and all that those include, as in
# "variate/ir/core/type.hpp". They alone are installed.
function(find_public_headers result include_root)
  set(waiting variate/variate.h variate/variate.hpp variate/runtime/dlpack.hpp
      variate/runtime/vulkan_guest.hpp variate/distributions/standard_normal.hpp
      variate/distributions/standard_exponential.hpp)
  set(found "")
  while(waiting)
    list(POP_BACK waiting header)
    if(NOT header IN_LIST found)
      list(APPEND found ${header})
      file(STRINGS ${include_root}/${header} lines REGEX "^#include \"variate/")
      string(REGEX MATCHALL "variate/[^\"]+" included "${lines}")
      list(APPEND waiting ${included})
    endif()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()
