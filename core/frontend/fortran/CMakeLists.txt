# Flang's parser is linked statically, so reading Fortran needs no installed compiler.
set(llvm_prefixes /usr/lib/llvm-22 /usr/lib64/llvm22)
find_path(FLANG_INCLUDE_DIR flang/Parser/parsing.h HINTS ${llvm_prefixes} PATH_SUFFIXES include)
find_path(LLVM_INCLUDE_DIR llvm/Support/TypeName.h HINTS ${llvm_prefixes} PATH_SUFFIXES include)
if(NOT FLANG_INCLUDE_DIR OR NOT LLVM_INCLUDE_DIR)
  message(FATAL_ERROR "Flang's parser was not found. Install libflang-22-dev and llvm-22-dev.")
endif()
foreach(library FortranParser FortranSupport LLVM)
  find_library(${library}_LIBRARY ${library} HINTS ${llvm_prefixes} PATH_SUFFIXES lib REQUIRED)
endforeach()

rafter_add_library(
  PUBLIC core_frontend_nest
  PRIVATE ${FortranParser_LIBRARY} ${FortranSupport_LIBRARY} ${LLVM_LIBRARY}
  SOURCES
    arithmetic.cpp
    array_intrinsics.cpp
    assignments.cpp
    calls.cpp
    directives.cpp
    entities.cpp
    executor.cpp
    expressions.cpp
    flang_parser.cpp
    frontend.cpp
    intrinsics.cpp
    kernel_list.cpp
    loops.cpp
    pointers.cpp
    program.cpp
    references.cpp
    run_caller_writer.cpp
    run_inputs.cpp
    run_source.cpp
    source_files.cpp
    statements.cpp
)
target_include_directories(core_frontend_fortran SYSTEM PRIVATE ${FLANG_INCLUDE_DIR} ${LLVM_INCLUDE_DIR})

# Flang finds every source and include file through this function. Replacing it keeps a kernel from
# reading other files. If its name changes, no file is found at all.
string(CONCAT locate_symbol _ZN7Fortran6parser16LocateSourceFileENSt7__cxx1112basic_stringIc
              St11char_traitsIcESaIcEEERKNS1_4listIS6_SaIS6_EEE)
target_link_options(core_frontend_fortran INTERFACE LINKER:--wrap=${locate_symbol})
set_source_files_properties(flang_parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "RAFTER_FLANG_LOCATE_SYMBOL=\"${locate_symbol}\";FLANG_LITTLE_ENDIAN=1")
