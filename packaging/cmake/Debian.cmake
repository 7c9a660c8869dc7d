# The .deb that `cpack` builds: the program without the core library.
set(RAFTER_MAINTAINER "The Rafter authors <rafter@example.org>" CACHE STRING "Maintainer of the .deb")

string(TIMESTAMP package_date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(packaging/debian/changelog.in changelog @ONLY)
rafter_compress(${PROJECT_BINARY_DIR}/changelog changelog)
install(FILES ${PROJECT_BINARY_DIR}/changelog.gz DESTINATION share/doc/rafter COMPONENT program)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME rafter)
set(CPACK_PACKAGE_CONTACT ${RAFTER_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "roofline visualizer for lectures and homework")
set(CPACK_PACKAGE_DESCRIPTION "\
Rafter measures a computer, counts the flops and bytes of a loop as it is
typed, and shows whether compute, bandwidth or a dependency binds it.
It exports figures for slides, and comes with kernels and lessons.")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Rafter;program;/")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# What no linker sees: the headers that kernels include, Qt's plugins and translations, and the fonts.
string(REGEX MATCH "[0-9]+" clang_major "${LIBCLANG_INCLUDE_DIR}")
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS libclang-common-${clang_major}-dev
       "libc6-dev | libc-dev" "g++ | c++-compiler" qt6-qpa-plugins qt6-wayland libqt6svg6
       fonts-dejavu-core fonts-wqy-microhei qt6-translations-l10n)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-22, ocl-icd-libopencl1, python3, python3-numpy, gfortran")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, python3-numba")
include(CPack)
