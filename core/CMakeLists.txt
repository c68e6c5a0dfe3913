pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

add_folder_library(core)
target_link_libraries(core PRIVATE PkgConfig::ZSTD PkgConfig::ZLIB Threads::Threads
                      PUBLIC PkgConfig::JSONC m)
