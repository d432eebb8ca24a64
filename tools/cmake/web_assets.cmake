# The library holds the files of its web pages, and its own sources, which the explorer quotes.

list(TRANSFORM layers APPEND /*.[ch]pp OUTPUT_VARIABLE quoted_patterns)
file(GLOB_RECURSE asset_paths RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  runtime/inspect/web/*.js runtime/inspect/web/*.css runtime/inspect/web/*.html ${quoted_patterns})
list(TRANSFORM asset_paths PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE asset_files)
list(JOIN asset_paths "," asset_paths)
set_source_files_properties(runtime/inspect/web/assets.cpp PROPERTIES
  COMPILE_DEFINITIONS
    "VARIATE_SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}/\";VARIATE_WEB_ASSETS=\"${asset_paths}\""
  OBJECT_DEPENDS "${asset_files}")
