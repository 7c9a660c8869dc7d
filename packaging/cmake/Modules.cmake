# Each module is one directory and one target, named after its path: core/traffic is core_traffic,
# and tests/core/traffic is tests_core_traffic. SOURCES lists its .cpp files.

function(rafter_add_modules)
  foreach(directory IN LISTS ARGN)
    add_subdirectory(${directory})
  endforeach()
endfunction()

function(rafter_get_target_name output_variable)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" ${output_variable} ${path})
  return(PROPAGATE ${output_variable})
endfunction()

# rafter_add_library([MOC] PUBLIC libraries... [PRIVATE libraries...] SOURCES files...)
function(rafter_add_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "MOC" "" "PUBLIC;PRIVATE;SOURCES")
  rafter_get_target_name(target)
  foreach(dependency IN LISTS arg_PUBLIC arg_PRIVATE)
    if(dependency MATCHES "^(core|ui)_" AND NOT TARGET ${dependency})
      message(FATAL_ERROR "${target} links ${dependency}, which does not precede it")
    endif()
  endforeach()
  add_library(${target} STATIC ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES AUTOMOC ${arg_MOC})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# rafter_add_program(name PRIVATE libraries... SOURCES files...)
function(rafter_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PRIVATE;SOURCES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_PRIVATE})
endfunction()

# rafter_add_tests(PRIVATE libraries... [HELPERS programs...] SOURCES files...)
# Builds one executable from the directory's QtTest classes.
function(rafter_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "PRIVATE;HELPERS;SOURCES")
  rafter_get_target_name(target)
  rafter_add_program(${target} PRIVATE tests_support ${arg_PRIVATE} SOURCES ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES
    AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # Optimizing the tests would take longer than running them.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
  if(arg_HELPERS)
    add_dependencies(${target} ${arg_HELPERS})
  endif()
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES TIMEOUT $<IF:$<CONFIG:Sanitize>,3000,600>)
endfunction()
