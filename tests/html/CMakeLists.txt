add_executable(html_sample sample.c)
target_link_libraries(html_sample PRIVATE core)
