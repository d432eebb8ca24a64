# Writes the shared library's version script. It exports the C API, and of the C++ functions and
# classes those that a public header names. So no declaration needs a mark.
#
# A compiled C program runs on every later release. A C++ program holds our inline code and layouts,
# so its symbols carry the minor release, and the loader refuses it another.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/public_headers.cmake)

find_public_headers(headers ${include_root})
foreach(header IN LISTS headers)
  file(READ ${include_root}/${header} text)
  string(REGEX REPLACE "(//|#include)[^\n]*" "" text "${text}")
  string(REGEX MATCHALL "namespace [a-z_:]+" openings "${text}")
  string(REGEX MATCHALL "[a-z_]+" namespaces "variate ${openings}")
  string(REGEX MATCHALL "[A-Za-z_][A-Za-z0-9_]*" words "${text}")
  list(REMOVE_DUPLICATES namespaces)
  list(REMOVE_DUPLICATES words)
  foreach(namespace IN LISTS namespaces)
    foreach(word IN LISTS words)
      set(in_${namespace}_${word} TRUE)
    endforeach()
  endforeach()
  # A class that is only declared is an opaque one.
  string(REGEX MATCHALL "(class|struct) [A-Za-z0-9_]+( final)?( [:{])" definitions "${text}")
  foreach(definition IN LISTS definitions)
    string(REGEX MATCH " ([A-Za-z0-9_]+)" name "${definition}")
    set(defined_${CMAKE_MATCH_1} TRUE)
  endforeach()
endforeach()

# Whether a mangled name is public, given what follows `variate` in it. Namespaces and functions are
# in lower case, and so the first name that is not must be a class.
function(is_public result rest)
  set(${result} FALSE PARENT_SCOPE)
  set(namespace variate)
  while(rest MATCHES "^([0-9]+)(.*)")
    string(SUBSTRING "${CMAKE_MATCH_2}" 0 ${CMAKE_MATCH_1} name)
    string(SUBSTRING "${CMAKE_MATCH_2}" ${CMAKE_MATCH_1} -1 rest)
    if(NOT in_${namespace}_${name})
      return()
    elseif(name MATCHES "^[A-Z]")
      set(${result} ${defined_${name}} PARENT_SCOPE)
      return()
    endif()
    set(namespace ${name})
  endwhile()
  set(${result} TRUE PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${nm} --defined-only --extern-only --portability ${archive}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n(variate_[a-z_]+ T|_Z[A-Z]*7variate[A-Za-z0-9_]+ )" symbols "${listing}")
list(TRANSFORM symbols REPLACE "\n| T?$" "")
list(REMOVE_DUPLICATES symbols)

set(c_symbols "")
set(cxx_symbols "")
foreach(symbol IN LISTS symbols)
  set(public ${in_variate_${symbol}})
  if(symbol MATCHES "^_Z[A-Z]*7variate(.*)")
    is_public(public ${CMAKE_MATCH_1})
  endif()
  if(public AND symbol MATCHES "^_Z")
    string(APPEND cxx_symbols "    ${symbol};\n")
  elseif(public)
    string(APPEND c_symbols "    ${symbol};\n")
  endif()
endforeach()
file(WRITE ${output} "VARIATE_C {\n  global:\n${c_symbols}  local: *;\n};\n"
  "VARIATE_CXX_${release} {\n  global:\n${cxx_symbols}};\n")
