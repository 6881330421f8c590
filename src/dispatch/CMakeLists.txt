target_sources(heddle PRIVATE last_thread.c dispatch.c exports.c launch_refusals.c nvidia.c old_entries.c old_launch.c)
target_compile_definitions(heddle PRIVATE HEDDLE_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
# A device's threads and signal handlers outlive a plug-in that brought the library in.
target_link_options(heddle PRIVATE LINKER:-z,nodelete)
