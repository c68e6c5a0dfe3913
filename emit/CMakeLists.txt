pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)

add_library(emit STATIC json.c
            report/dot.c report/json.c report/table.c report/text.c)
target_link_libraries(emit PUBLIC model PkgConfig::JSONC)
