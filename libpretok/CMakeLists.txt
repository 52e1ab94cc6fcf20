cmake_minimum_required(VERSION 3.16)
project(pretok VERSION 0.2.0 DESCRIPTION "Splits text for a tokenizer, by compiled tables" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "libpretok needs GCC or Clang; `pretok-bench emit --lang c` writes C for any compiler")
endif()
# Unoptimised, the kernel is many times slower. A project that includes this one makes its own choice.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# Static, unless BUILD_SHARED_LIBS is on. The files for other architectures compile to nothing.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(pretok ${sources})
add_library(pretok::pretok ALIAS pretok)
target_include_directories(pretok PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pretok PRIVATE Threads::Threads)
set_target_properties(pretok PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON
                                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# A shared library exports only the functions of the public header.
if(BUILD_SHARED_LIBS AND NOT APPLE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/pretok.h)
  file(READ include/pretok.h header)
  string(REGEX MATCHALL "pretok_[a-z0-9_]+\\(" functions "${header}")
  string(REPLACE "(" "" functions "${functions}")
  file(WRITE ${PROJECT_BINARY_DIR}/exports.map "{ global: ${functions}; local: *; };\n")
  target_link_options(pretok PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map")
endif()

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pretok)
install(TARGETS pretok EXPORT pretok)
install(FILES include/pretok.h TYPE INCLUDE)
install(EXPORT pretok NAMESPACE pretok:: FILE pretok-targets.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(pretok-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES pretok-config.cmake ${PROJECT_BINARY_DIR}/pretok-config-version.cmake DESTINATION ${cmake_folder})

# The paths are relative to the file, so that they hold for `cmake --install --prefix` and after a move.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(pretok.pc.in pretok.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pretok.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
