cmake_minimum_required(VERSION 3.18)
project(wlsynth VERSION 0.1.0 LANGUAGES C)

option(WLSYNTH_WERROR "Treat compiler warnings as errors" OFF)
option(WLSYNTH_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 WLSYNTH_VERSION="${PROJECT_VERSION}")
# Fused multiply-adds would make emit's output differ between architectures.
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral
                    -ffp-contract=off)
if(WLSYNTH_WERROR)
  add_compile_options(-Werror)
endif()
if(WLSYNTH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(PkgConfig REQUIRED)
enable_testing()

add_subdirectory(core)
add_subdirectory(bpf)
add_subdirectory(tracer)
add_subdirectory(model)
add_subdirectory(emit)
add_subdirectory(cli)
add_subdirectory(tests/programs)
