add_folder_library(emit)
target_link_libraries(emit PUBLIC sim PRIVATE reproducer_text)
