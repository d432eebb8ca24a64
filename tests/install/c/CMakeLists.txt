# A project that has no C++.
cmake_minimum_required(VERSION 3.25)
project(c_user LANGUAGES C)

find_package(variate 1.0 REQUIRED)
add_executable(from_c ${examples}/from_c.c)
target_link_libraries(from_c PRIVATE variate::variate)
