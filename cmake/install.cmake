# What `cmake --install` puts where. All paths are relative, so the installed tree can be moved.

set(data ${CMAKE_INSTALL_DATADIR})
set(documents ${CMAKE_INSTALL_DOCDIR})

install(TARGETS dogfish)
install(DIRECTORY share/ DESTINATION ${data}/dogfish)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 TYPE MAN)
install(FILES completions/dogfish.bash DESTINATION ${data}/bash-completion/completions RENAME dogfish)
install(FILES completions/dogfish.zsh DESTINATION ${data}/zsh/site-functions RENAME _dogfish)
install(FILES completions/dogfish.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES README.md CONTRIBUTING.md LICENSE NOTICES.md DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents} PATTERN CMakeLists.txt EXCLUDE)

# The header, as `dogfish::dogfish` and for pkg-config.
install(DIRECTORY include/ TYPE INCLUDE)
add_library(dogfish_header INTERFACE)
set_target_properties(dogfish_header PROPERTIES EXPORT_NAME dogfish)
install(TARGETS dogfish_header EXPORT header INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT header NAMESPACE dogfish:: FILE dogfishConfig.cmake DESTINATION ${data}/cmake/dogfish)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(dogfishConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/dogfishConfigVersion.cmake DESTINATION ${data}/cmake/dogfish)

file(RELATIVE_PATH way_to_header ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/dogfish.pc.in dogfish.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/dogfish.pc DESTINATION ${data}/pkgconfig)
