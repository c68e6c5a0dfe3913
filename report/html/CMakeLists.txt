file(GLOB page_sources CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
add_custom_command(
  OUTPUT page.c
  COMMAND ${CMAKE_COMMAND} -DPAGE_DIR=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=page.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page_sources}
  COMMENT "Embedding the report page"
  VERBATIM)
add_library(html_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/page.c)

target_link_libraries(report PRIVATE html_page)
