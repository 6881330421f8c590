target_sources(heddle PRIVATE block.c code_cache.c collectives.c context.c device_printf.c extents.c
                              faults.c program.c queue.c scheduler.c services.c window.c worker.c
                              matrix_product.c texture.c texture_sampler.c)

# Their loops vectorise only when comparing and rounding floats may be done for every lane.
set_source_files_properties(matrix_product.c texture_sampler.c TARGET_DIRECTORY heddle
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
