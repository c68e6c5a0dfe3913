add_folder_library(sim)
target_link_libraries(sim PUBLIC model)
