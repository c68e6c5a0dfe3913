include(GNUInstallDirs)

configure_file(wlsynth.1.in wlsynth.1 @ONLY)
install(TARGETS wlsynth)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wlsynth.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME wlsynth
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion.zsh RENAME _wlsynth DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wlsynth developers <wlsynth@example.org>" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "turn a program's scheduling behaviour into an rt-app file")
set(CPACK_PACKAGE_DESCRIPTION
    "wlsynth traces a program's threads with BPF, or imports a trace from ftrace,
perf or Android. It reduces who wakes whom to groups of producers and
consumers, and writes an rt-app file that behaves like the program.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debianize.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS rt-app)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "graphviz, linux-perf, trace-cmd")
if(NOT WLSYNTH_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
