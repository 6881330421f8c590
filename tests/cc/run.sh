# heddle run, and the other commands.

traced() { strace -f -qq -e trace=execve -o calls.txt "$@"; }
started_a_compiler() { grep -E 'clang|heddle-jit|heddle-link' calls.txt; }

test_arguments_input_and_status() {
    cat >echo.cu <<'END'
int main(int count, char **words) {
    for (int i = 0; i < count; i++) printf("[%s]", words[i]);
    putchar(getchar());
    return count == 1 ? 42 : 0;
}
END
    prints '[./echo][a b][--][-c]!' heddle run echo.cu -- 'a b' -- -c <<<'!'
    ends_with 42 "" heddle run echo.cu </dev/null
    heddle-cc echo.cu -o built
    prints '[./built][x]?' heddle run built -- x <<<'?'
}

test_edits_are_noticed() {
    echo '#define VALUE 1' >'the value.h'
    program a.cu 'VALUE + STEP' '#include "the value.h"'
    prints 11 heddle run -DSTEP=10 a.cu
    prints 21 heddle run -DSTEP=20 a.cu
    # The same size and the same time.
    touch -r 'the value.h' stamp
    echo '#define VALUE 2' >'the value.h'
    touch -r stamp 'the value.h'
    prints 12 heddle run -DSTEP=10 a.cu
    sed -i 's/VALUE + STEP/VALUE * STEP/' a.cu
    prints 20 heddle run -DSTEP=10 a.cu
}

test_a_header_of_the_device_side_is_noticed() {
    echo '#define VALUE 1' >device.h
    program a.cu VALUE '#ifdef __CUDA_ARCH__' '#include "device.h"' '#else' '#define VALUE 0' '#endif'
    prints 1 heddle run a.cu
    echo '#define VALUE 2' >device.h
    prints 2 heddle run a.cu
}

test_a_changed_library_is_noticed() {
    echo 'extern "C" int value(); int main() { printf("%d", value()); }' >a.cu
    for value in 1 2; do
        echo "int value(void) { return $value; }" >value.c
        heddle-cc -lib value.c -o libvalue.a
        prints $value heddle run -L. -lvalue a.cu
    done
}

test_a_warm_run_starts_no_compiler() {
    program a.cu $$
    prints $$ traced heddle run a.cu
    started_a_compiler
    touch a.cu
    prints $$ traced heddle run a.cu
    if started_a_compiler; then fail "compiled again"; fi
}

test_bad_caches() {
    program a.cu 5
    export HEDDLE_CACHE=$PWD/cache
    for _ in 1 2 3; do prints 5 heddle run a.cu & done
    for _ in 1 2 3; do wait -n; done
    [ "$(stat -c %a cache/builds)" = 700 ]
    find cache/builds -type f ! -name '*.inputs' -exec truncate -s 100 {} +
    prints 5 heddle run a.cu
    HEDDLE_CACHE=/dev/null/cache prints 5 heddle run a.cu
}

test_files_as_people_save_them() {
    local place="$PWD/我的 'files' (1),\$x#"
    mkdir "$place"
    printf '\xef\xbb\xbf// \xd6\xd0\xce\xc4\r\n#define VALUE \\\r\n 9\r\n' >"$place/头.h"
    program "$place/程 序.cu" VALUE '#include <头.h>'
    sed -i '1s/^/\xef\xbb\xbf/; s/<<<1, 1>>>/<< <1, 1 >> >/; s|$| /* \xd7\xa2\xca\xcd */\r|' \
        "$place/程 序.cu"
    prints 9 heddle run -I "$place" "$place/程 序.cu"
    prints 9 traced heddle run -I "$place" "$place/程 序.cu"
    if started_a_compiler; then fail "compiled again"; fi
    heddle-cc -I "$place" -ptx "$place/程 序.cu" -o a.ptx
    iconv -f ASCII -t ASCII a.ptx >/dev/null
    program SHOUTED.CU 2
    prints 2 heddle run SHOUTED.CU
}

test_no_file_of_the_toolkit_is_opened() {
    program a.cu 'sinf(0) + 3'
    unset LD_LIBRARY_PATH LIBRARY_PATH CPATH # which may name it, and have every tool look there
    export HEDDLE_CACHE=$PWD/cache
    prints 3 strace -f -qq -e trace=%file -o calls.txt \
        heddle run -I/usr/local/cuda/include -L/usr/local/cuda-12.4/lib64 a.cu -lcudart -lcuda
    grep -q 'open.*heddle_prelude.h' calls.txt
    if grep -E 'open.*"/(usr/local|usr/lib|opt)/(cuda|nvidia)' calls.txt; then fail "tried those"; fi
}

test_devices_help_and_version() {
    heddle devices >devices.txt
    grep -q '^cpu 0: ' devices.txt
    grep -q '^A program would get the CPU' devices.txt
    prints 90 "$build/lib/heddle/bin/__nvcc_device_query"
    heddle --help | grep 'heddle check'
    heddle --version | grep '^heddle [0-9]'
    heddle-cc --help | grep -- --gpu-architecture
}

# The second byte of \xD5\x5C, a character of GBK, is a backslash.
test_comments_that_end_in_a_false_backslash() {
    printf '// \xD5\x5C\r\n#define TENS 40\r\n' >"值 \"1\".h"
    program a.cu 'TENS + ones + hidden' "#include <值 \"1\".h>" $'// \xD5\x5C' '#define ones 2' \
        '#define hidden 0 // 值\' '+ 100'
    prints 42 heddle run -w -I. a.cu
    prints 42 heddle check -I. a.cu
}
