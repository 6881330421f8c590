/* heddle env. */
#include "base/toolkit.h"
#include "cc/build.h"
#include "cc/link.h"
#include "cli/commands.h"

#include <string.h>

static void set(const char *name, const char *value) {
    printf("export %s=%s\n", name, shell_quote(value));
}

static void prepend(const char *name, const char *folders) {
    printf("export %s=%s\"${%s:+:$%s}\"\n", name, shell_quote(folders), name, name);
}

int command_env(const Words *arguments) {
    bool driver = arguments->count == 1 && !strcmp(arguments->items[0], "--driver");
    if (arguments->count > driver) return usage_error("heddle env takes only --driver");

    Words homes = words_split("CUDA_HOME CUDA_PATH CUDA_INSTALL_PATH CUDAToolkit_ROOT", " ");
    for (size_t i = 0; i < homes.count; i++) set(homes.items[i], toolkit_folder());
    set("CUDACXX", in_toolkit("bin/nvcc"));
    prepend("PATH", in_toolkit("bin"));
    /* For Makefiles that run gcc themselves, with the folders of NVIDIA's toolkit written out. */
    prepend("C_INCLUDE_PATH", in_toolkit("include"));
    prepend("CPLUS_INCLUDE_PATH", in_toolkit("include"));
    prepend("CPLUS_INCLUDE_PATH", in_toolkit("include/cccl"));
    prepend("LIBRARY_PATH", in_toolkit("lib"));
    prepend("LD_RUN_PATH", link_run_path());
    prepend("LD_LIBRARY_PATH", link_library_folder());
    if (driver) prepend("LD_LIBRARY_PATH", in_toolkit("lib64"));
    return EXIT_SUCCESS;
}
