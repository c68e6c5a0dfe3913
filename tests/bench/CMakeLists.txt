add_executable(synthetic synthetic.c)
target_link_libraries(synthetic PRIVATE core)
add_executable(predict predict.c)
target_link_libraries(predict PRIVATE emit)
