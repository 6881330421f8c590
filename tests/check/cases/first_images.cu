// Device code as it is in executables of format version 1, whose marks have four arguments.
#include "cases.h"

#include <cuda.h>

// Makes a mark on the kernel's argument, as if at `line`, and then runs `code`.
static void run_marked(int line, int kind, long value, int size, int limit, std::string code = "") {
    using std::to_string;
    std::string ptx =
        ".version 8.5\n.target sm_75\n.address_size 64\n.file 1 \"" __FILE__ "\"\n"
        ".extern .func __heddle_check(.param .b64 __heddle_check_param_0,"
        ".param .b64 __heddle_check_param_1, .param .b64 __heddle_check_param_2,"
        ".param .b64 __heddle_check_param_3);\n"
        ".entry k(.param .u64 value) { .reg .b64 %rd1; .reg .b32 %r1; .shared .u32 unset;\n"
        "ld.param.u64 %rd1, [value];\n.loc 1 " +
        to_string(line) + " 1\n{\n";
    std::string arguments[] = {to_string(kind), "%rd1", to_string(size), to_string(limit)};
    for (int i = 0; i < 4; i++)
        ptx += ".param .b64 param" + to_string(i) + ";\nst.param.b64 [param" + to_string(i) +
               "+0], " + arguments[i] + ";\n";
    ptx += "call.uni\n__heddle_check,\n(param0, param1, param2, param3);\n}\n" + code + "ret; }\n";

    unsigned long long header[] = {0x00454c444445487f, 1ULL << 32 | 1, ptx.size()};
    std::string image = std::string((char *)header, sizeof header) + ptx;
    CUmodule module;
    CUfunction kernel;
    void *argument = &value;
    if (cuModuleLoadData(&module, image.c_str()) || cuModuleGetFunction(&kernel, module, "k") ||
        cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr))
        exit(1);
}

CASE(aligned) {
    run_marked(__LINE__, 0, (long)(device + (fixed ? 4 : 2)), 0, 16); // aligned: misaligned
}
CASE(beyond) {
    run_marked(__LINE__, 1, fixed ? 76 : 80, 4, 80); // beyond: out-of-bounds
}
CASE(before) {
    run_marked(__LINE__, 2, fixed ? 0 : -4, 4, 80); // before: out-of-bounds
}

// The mark says that the read is part of a struct's copy.
CASE(copied) {
    std::string use =
        "ld.shared.u32 %r1, [unset]; add.u32 %r1, %r1, 1; st.shared.u32 [unset], %r1;";
    run_marked(__LINE__, fixed ? 3 : 0, 0, 0, fixed ? 0 : 4, use); // copied: uninitialized
}
