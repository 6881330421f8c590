# Installing copies the build tree's layout. Its run paths are relative, so they hold anywhere.
include(CMakePackageConfigHelpers)

set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/Heddle)
configure_file(heddle.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/heddle.pc @ONLY)
configure_file(HeddleConfig.cmake ${package_folder}/HeddleConfig.cmake COPYONLY)
write_basic_package_version_file(${package_folder}/HeddleConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)

install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/heddle ${PROJECT_BINARY_DIR}/bin/heddle-cc DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ DESTINATION lib USE_SOURCE_PERMISSIONS
        REGEX "/lib/heddle/include$" EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/cuda/ ${HEDDLE_SMALL_HEADERS}/
        DESTINATION lib/heddle/include)
install(DIRECTORY ${HEDDLE_TOOLKIT}/include/cccl DESTINATION lib/heddle/include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/heddle DESTINATION include)
install(FILES heddle.1 DESTINATION share/man/man1)
install(FILES heddle.1 DESTINATION share/man/man1 RENAME heddle-cc.1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/heddle)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION share/doc/heddle)

file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/packages.txt needed REGEX "^use ")
list(TRANSFORM needed REPLACE "^use +" "")
# The checker's libraries. CPack could find them, but it would examine each of CCCL's headers.
list(APPEND needed libatomic1 libcjson1 libdw1)
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs and checks CUDA programs, with or without a GPU")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
include(CPack)
