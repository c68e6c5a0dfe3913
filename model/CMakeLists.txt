# The static igraph brings in only the few algorithms used; the shared one loads BLAS and GLPK.
# Its pkg-config file asks for those too. This header is new in 0.10, the version that is needed.
find_path(IGRAPH_INCLUDE_DIRS igraph_matrix_list.h PATH_SUFFIXES igraph NO_CACHE REQUIRED)
find_library(IGRAPH_LIBRARY NAMES libigraph.a igraph REQUIRED)

add_folder_library(model)
target_include_directories(model SYSTEM PRIVATE ${IGRAPH_INCLUDE_DIRS})
target_link_libraries(model PUBLIC core PRIVATE ${IGRAPH_LIBRARY} m)
