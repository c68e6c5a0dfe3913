pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

add_library(core STATIC bytes.c chunk.c detail_records.c details.c error.c file.c loader.c
            machine.c
            memory.c records.c slice_codec.c statistics.c text.c trace.c
            trace_reader.c trace_scan.c trace_writer.c)
target_link_libraries(core PRIVATE PkgConfig::ZSTD PkgConfig::ZLIB PUBLIC m)
