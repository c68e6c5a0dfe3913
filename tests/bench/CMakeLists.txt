add_executable(synthetic synthetic.c)
target_link_libraries(synthetic PRIVATE core)
