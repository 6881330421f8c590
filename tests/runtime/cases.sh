#!/bin/bash
# Usage: cases.sh BUILD CASE
set -euo pipefail
build=$1 here=$(dirname "$0")
include=$build/lib/heddle/include lib64=$build/lib/heddle/lib64
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

same() { diff -u <(echo "$1") <(echo "$2"); }
exports() { nm -D --defined-only --without-symbol-versions "$1" | awk '{print $3}' | sort; }

# The functions that a header declares, by their symbols.
declared() {
    echo "#include <$1>" | gcc -I"$include" "${@:2}" -aux-info "$scratch/aux" -fsyntax-only -x c -
    grep -oP '\bextern .*?\K\b(cu|__cuda|__heddle)\w+(?= \()' "$scratch/aux" | sort -u
}

case_headers() {
    for header in cuda.h cudaGL.h cuda_runtime.h cuda_runtime_api.h builtin_types.h \
        driver_types.h texture_types.h surface_types.h channel_descriptor.h cuda_gl_interop.h; do
        echo "#include <$header>" >"$scratch/${header%.h}.c"
    done
    for compiler in "gcc -std=c99 -pedantic" "g++ -x c++ -std=c++98" "g++ -x c++ -std=c++20 -pedantic"; do
        $compiler -Wall -Wextra -Werror -I"$include" -fsyntax-only "$scratch"/*.c
    done
}

case_symbols() {
    for flag in -UCUDA_API_PER_THREAD_DEFAULT_STREAM -DCUDA_API_PER_THREAD_DEFAULT_STREAM; do
        [ "$(declared cudaGL.h $flag | wc -l)" -gt 200 ]
        [ "$(declared cuda_gl_interop.h $flag | wc -l)" -gt 200 ]
        same "" "$(comm -23 <(declared cudaGL.h $flag) <(exports "$lib64/libcuda.so.1"))"
        same "" "$(comm -23 <(declared cuda_gl_interop.h $flag) <(exports "$lib64/libcudart.so.13"))"
    done
    readelf -V "$lib64/libcudart.so.13" | grep -F '(libcudart.so.13)' >/dev/null
    # Every shim finds its target, libheddle shadows nothing, and it needs only the C library.
    local bindings names dynamic
    bindings=$(ldd -r "$lib64/libcuda.so.1" "$lib64/libcudart.so.13" 2>&1)
    names=$(exports "$build/lib/libheddle.so.0")
    dynamic=$(readelf -d "$build/lib/libheddle.so.0")
    same "" "$(grep undefined <<<"$bindings")"
    same "" "$(grep -Ev '^(heddle|hd)_' <<<"$names")"
    same "" "$(grep NEEDED <<<"$dynamic" | grep -Ev 'lib[cm]\.so|ld-linux')"
    # The room for that kind of thread-local data may be used up by the time of a dlopen.
    same "" "$(grep STATIC_TLS <<<"$dynamic")"
}

case_device_choice() {
    "$build/bin/heddle-cc" -arch=sm_80 "$here/which_device.cu" -lcuda -o "$scratch/which"
    # Heddle's own libcuda.so.1 comes first, and must be passed over.
    export LD_LIBRARY_PATH=$lib64:$build/tests-bin/pretend
    choice() { env "$@" "$scratch/which" 2>&1; }

    on_gpu="heddle: cuCtxSynchronize is not supported by this GPU's driver
gpu, load 0, lacking 801"
    same "$on_gpu" "$(choice -u HEDDLE_DEVICE)"
    same "$on_gpu" "$(choice HEDDLE_DEVICE=gpu PRETEND_CAPABILITY=80)"
    same cpu "$(choice HEDDLE_DEVICE=cpu)"
    while IFS=: read -r setting reason; do
        same cpu "$(choice HEDDLE_DEVICE=auto "$setting")"
        same "heddle: HEDDLE_DEVICE is gpu, but $reason"$'\n'none "$(choice HEDDLE_DEVICE=gpu "$setting")"
    done <<END
PRETEND_CAPABILITY=75:the program was built for sm_80, and the GPU is sm_75
PRETEND_VERSION=11040:NVIDIA's driver is for CUDA 11.4, and 12.5 or later is needed
PRETEND_INIT=100:NVIDIA's driver did not start: no CUDA-capable device is detected
END
}

case_refused_on_gpu() {
    cat >"$scratch/load.cu" <<'END'
#include <cuda.h>
#include <initializer_list>
int main() {
    CUlibrary library;
    for (const char *ptx : {"nonsense", ".entry"})
        if (cuInit(0) || cuLibraryLoadData(&library, ptx, 0, 0, 0, 0, 0, 0)) return 1;
}
END
    same "heddle: NVIDIA's driver refuses the PTX: line 1; error: no entry" \
        "$(LD_LIBRARY_PATH=$build/tests-bin/pretend HEDDLE_DEVICE=gpu \
            "$build/bin/heddle" run -arch=sm_80 "$scratch/load.cu" -lcuda 2>&1)"
}

# As in NVIDIA's containers, where its driver is first in LD_LIBRARY_PATH.
case_driver_in_path() {
    export LD_LIBRARY_PATH=$build/tests-bin/pretend HEDDLE_DEVICE=cpu
    "$build/bin/heddle" devices | grep '^cpu 0: Heddle CPU'
    "$build/bin/heddle-cc" "$here/which_device.cu" -lcuda -o "$scratch/which"
    same cpu "$("$scratch/which")"
    g++ -w -include cuda_runtime.h -x c++ "$here/which_device.cu" -o "$scratch/which" \
        $(PKG_CONFIG_PATH=$build/lib/pkgconfig pkg-config --cflags --libs heddle)
    same cpu "$("$scratch/which")"
}

case_complaints() {
    same "$(cat "$here/complaints.out")" "$("$build/bin/heddle" run "$here/complaints.cu" -lcuda 2>&1)"
}

case_plugin() {
    "$build/bin/heddle-cc" -shared -Xcompiler -fPIC "$here/plugin.cu" -o "$scratch/plugin.so"
    gcc "$here/plugin_host.c" -o "$scratch/host"
    same $'42\n42\n42' "$("$scratch/host" "$scratch/plugin.so")"
}

"case_$2"
