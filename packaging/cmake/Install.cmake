# What `cmake --install` lays down. Programs find their data by relative paths, so `bin`, `lib/rafter`
# and `share` are fixed names and the whole prefix can be moved.
include(CMakePackageConfigHelpers)

# Leaves NAME.gz in the build directory, with no time stamp in it.
function(rafter_compress source name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  execute_process(COMMAND gzip -9n INPUT_FILE ${source} OUTPUT_FILE ${PROJECT_BINARY_DIR}/${name}.gz
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS rafter rafter-gui rafter-parse rafter-bench DESTINATION bin)
install(DIRECTORY resources/ DESTINATION share/rafter)
install(DIRECTORY docs/ DESTINATION share/doc/rafter)
install(FILES CHANGELOG.md packaging/debian/copyright DESTINATION share/doc/rafter)

# Debian 12's C++ runtime is older than the compiler's, so the programs load a private copy.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/runtime)
separate_arguments(compiler_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${compiler_flags} -print-file-name=${library}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded ${path} -o ${PROJECT_BINARY_DIR}/runtime/${library}
                  COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${PROJECT_BINARY_DIR}/runtime/${library} DESTINATION lib/rafter)
endforeach()

# The licences of that runtime, and of the header-only libraries that are compiled in.
string(REGEX REPLACE "/lib/.*" "" compiler_prefix ${path})
string(REGEX MATCH "^[0-9]+" compiler_major ${CMAKE_CXX_COMPILER_VERSION})
find_file(RAFTER_RUNTIME_LICENSE NAMES RUNTIME.LIBRARY.EXCEPTION copyright NO_DEFAULT_PATH
          PATHS ${compiler_prefix}/share/licenses/gcc-libs /usr/share/doc/gcc-${compiler_major}-base)
if(RAFTER_RUNTIME_LICENSE)
  install(FILES ${RAFTER_RUNTIME_LICENSE} RENAME gcc-runtime DESTINATION share/doc/rafter/licenses)
endif()
foreach(package libcli11-dev nlohmann-json3-dev libhwy-dev opencl-c-headers libflang-22-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}
          DESTINATION share/doc/rafter/licenses OPTIONAL)
endforeach()

set(desktop packaging/desktop/org.rafter.Rafter)
install(FILES ${desktop}.desktop DESTINATION share/applications)
install(FILES ${desktop}.metainfo.xml DESTINATION share/metainfo)
install(FILES ${desktop}.xml DESTINATION share/mime/packages)
install(FILES resources/icons/rafter.svg RENAME org.rafter.Rafter.svg
        DESTINATION share/icons/hicolor/scalable/apps)
rafter_compress(${PROJECT_SOURCE_DIR}/packaging/desktop/rafter.1 rafter.1)
foreach(program rafter rafter-gui rafter-parse rafter-bench)
  install(FILES ${PROJECT_BINARY_DIR}/rafter.1.gz RENAME ${program}.1.gz DESTINATION share/man/man1)
endforeach()

# The core, as Rafter::core. The two modules that only the helper programs link are left out.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(modules platform base encoding translation symbolic machine kernel device dependence traffic pipeline
            run analysis document assembly formats wording figure lesson workspace)
foreach(module IN LISTS modules)
  set_target_properties(core_${module} PROPERTIES OUTPUT_NAME rafter_${module})
  install(TARGETS core_${module} EXPORT RafterTargets DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(DIRECTORY core/${module} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rafter/core
          FILES_MATCHING PATTERN *.h)
endforeach()
add_library(core INTERFACE)
add_library(Rafter::core ALIAS core)
target_link_libraries(core INTERFACE core_workspace core_lesson core_translation)
target_compile_features(core INTERFACE cxx_std_23)
target_compile_definitions(core INTERFACE
  "RAFTER_PREFIX=\"$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>>\"")
install(TARGETS core EXPORT RafterTargets)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Rafter)
install(EXPORT RafterTargets NAMESPACE Rafter:: DESTINATION ${package_directory})
configure_package_config_file(packaging/cmake/RafterConfig.cmake.in RafterConfig.cmake
                              INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(RafterConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/RafterConfig.cmake ${PROJECT_BINARY_DIR}/RafterConfigVersion.cmake
        DESTINATION ${package_directory})
