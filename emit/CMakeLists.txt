pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)

add_library(emit STATIC json.c
            replay/rtapp_program.c replay/target.c replay/trial.c replay/tune.c
            rtapp/act.c rtapp/caveats.c rtapp/costs.c rtapp/dialect.c rtapp/drafter.c
            rtapp/dry_run.c rtapp/global.c rtapp/names.c
            rtapp/plan.c rtapp/production.c
            rtapp/toy_scheduler.c rtapp/writer.c
            report/comparison.c report/dot.c report/json.c report/json_details.c
            report/stack_cells.c report/table.c report/text.c report/text_details.c)
target_link_libraries(emit PUBLIC model PkgConfig::JSONC)
add_subdirectory(html)
add_subdirectory(perfetto)
