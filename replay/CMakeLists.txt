add_folder_library(replay)
target_link_libraries(replay PUBLIC core)
