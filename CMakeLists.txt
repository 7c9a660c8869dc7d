cmake_minimum_required(VERSION 4.4)
project(Rafter VERSION 1.5.0 DESCRIPTION "Roofline visualizer for teaching" LANGUAGES C CXX)

option(RAFTER_WARNINGS_AS_ERRORS "Stop at the first compiler warning" OFF)
option(RAFTER_BENCH_ONLY "Build rafter-bench alone, with neither Qt nor Clang" OFF)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

# GPU hosts have GCC 13, which is enough for rafter-bench. Clang builds the sanitized variants.
set(min_version_GNU 16)
set(min_version_Clang 22)
if(RAFTER_BENCH_ONLY)
  set(min_version_GNU 13)
endif()
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${min_version_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}; Rafter needs "
                      "${min_version_${CMAKE_CXX_COMPILER_ID}} or newer. See docs/install.md.")
endif()

# One translation unit a module reads the Qt and JSON headers once: several times quicker.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each module as one file")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/rafter)
set(CMAKE_GLOBAL_AUTOGEN_TARGET ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)

add_compile_options(-Wall -Wextra -Wshadow -Werror=switch -Wno-missing-field-initializers
                    # Both misfire in GCC: on unity files, and inside std::string.
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-restrict>"
                    $<$<BOOL:${RAFTER_WARNINGS_AS_ERRORS}>:-Werror>)

# RUNPATH, unlike RPATH, does not apply to the kernels and OpenCL drivers that rafter-bench loads.
add_link_options(LINKER:--enable-new-dtags)

include(GNUInstallDirs)
include(packaging/cmake/Modules.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)

# The build tree has the layout of an installation, so programs find their data the same way in both.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs ${PROJECT_BINARY_DIR}/share/doc/rafter SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources ${PROJECT_BINARY_DIR}/share/rafter SYMBOLIC)

if(RAFTER_BENCH_ONLY)
  rafter_add_modules(core/platform core/base core/machine core/probe core/device app/bench)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Charts Svg Test)

# A module may use only modules that come before it.
set(rafter_modules
  core/platform
  core/base core/encoding core/translation
  core/symbolic core/machine core/kernel core/probe core/device core/frontend
  core/dependence core/traffic core/pipeline core/analysis core/document core/assembly
  core/wording core/run core/formats core/figure core/lesson core/workspace
  ui/theme ui/chart ui/machine ui/kernel ui/caches ui/pipeline ui/run ui/series ui/details
  ui/lesson ui/window
  app/parse app/bench app/rafter)
rafter_add_modules(${rafter_modules})

include(packaging/cmake/Install.cmake)
include(packaging/cmake/Debian.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
