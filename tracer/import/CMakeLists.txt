add_folder_library(import)
target_link_libraries(import PUBLIC core m)
add_protobuf_messages(import perfetto/trace.proto)

# Part of the C library, unless the headers found are GNU libiconv's, as in conda-forge.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  target_link_libraries(import PRIVATE ${ICONV_LIBRARY})
endif()
