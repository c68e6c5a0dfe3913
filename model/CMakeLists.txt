pkg_check_modules(IGRAPH REQUIRED igraph>=0.10)
# The static igraph brings in only the few algorithms used; the shared one loads BLAS and GLPK.
find_library(IGRAPH_LIBRARY NAMES libigraph.a igraph NAMES_PER_DIR HINTS ${IGRAPH_LIBDIR} REQUIRED)

add_folder_library(model)
target_include_directories(model SYSTEM PRIVATE ${IGRAPH_INCLUDE_DIRS})
target_link_libraries(model PUBLIC core PRIVATE ${IGRAPH_LIBRARY} m)
