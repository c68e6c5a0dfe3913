# The static igraph brings in only the few algorithms used; the shared one loads BLAS and GLPK.
pkg_check_modules(IGRAPH REQUIRED igraph>=0.10)
find_library(IGRAPH_LIBRARY NAMES libigraph.a igraph HINTS ${IGRAPH_LIBRARY_DIRS} REQUIRED)

add_library(model STATIC adjust.c call_sites.c census.c comparison.c compose.c ensemble.c epochs.c
            excerpt.c explanation.c graph.c groups.c histogram.c lap.c observation.c partition.c
            profile.c rarities.c reshape.c roles.c runtime.c scenes.c script.c spares.c summary.c
            tallies.c timeline.c workload.c)
target_include_directories(model SYSTEM PRIVATE ${IGRAPH_INCLUDE_DIRS})
target_link_libraries(model PUBLIC core PRIVATE ${IGRAPH_LIBRARY})
