# Makes the two texts that emit/c/writer.c puts around a workload: see reproducer/text.h.
function(embed name)
  set(text "")
  foreach(part ${ARGN})
    file(READ ${SOURCE_DIR}/${part} source)
    string(REGEX REPLACE "// SPDX[^\n]*\n|#pragma once\n\n|#include \"[^\n]*\n\n" "" source "${source}")
    string(APPEND text "\n${source}")
  endforeach()
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(APPEND ${OUTPUT} "const char ${name}[] = { ${bytes} 0 };\n")
endfunction()

file(WRITE ${OUTPUT} "#include \"reproducer/text.h\"\n")
embed(reproducer_interface workload.h)
embed(reproducer_runtime runtime.h system.c work.c channels.c score.c cgroups.c threads.c births.c
      main.c)
