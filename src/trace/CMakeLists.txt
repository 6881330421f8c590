# The traced program only writes a log.
target_sources(heddle PRIVATE layer.c log.c nvtx.c timing.c)

# `heddle trace` makes the timeline of it afterwards.
add_library(heddle_timeline STATIC overlap.c render.c timeline.c)
target_link_libraries(heddle_timeline PUBLIC heddle_base PRIVATE heddle_debug_info cjson)
configure_file(page.html ${HEDDLE_TOOLKIT}/share/trace.html COPYONLY)
