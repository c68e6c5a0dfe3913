add_folder_library(emit)
target_link_libraries(emit PUBLIC model PRIVATE reproducer_text)
