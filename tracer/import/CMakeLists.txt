add_folder_library(import)
target_link_libraries(import PUBLIC core m)
