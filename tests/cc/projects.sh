# Projects written for NVIDIA's toolkit, and Heddle installed.

test_make() {
    cp -R "$here"/project/* .
    (eval "$(heddle env)" && make)
    prints "$(cat expected)" ./counting
}

test_cmake() {
    (eval "$(heddle env)" && cmake -S "$here/project" -B . -G Ninja && ninja)
    prints "$(cat "$here/project/expected")" ./counting
    prints "1 device" ./query
}

test_cmake_without_the_cuda_language() {
    (eval "$(heddle env)" && cmake -S "$here/project/host_languages" -B . -G Ninja && ninja)
    prints "$(cat "$here/project/expected")" ./counting
    prints "1 device" ./query
    if grep -E '^CUDA.*=/usr/local/cuda' CMakeCache.txt; then fail "found NVIDIA's toolkit"; fi
}

test_installed() {
    cmake --install "$build" --prefix "$PWD/first place" >/dev/null
    mv "first place" prefix
    prints $'heddle\nheddle-cc' ls prefix/bin
    prints "" find prefix/lib prefix/include -maxdepth 1 -iname '*cud*'
    prints "" find prefix -lname '/*' ! -lname '/usr/include/*'
    program a.cu 3
    prints 3 prefix/bin/heddle check a.cu
    prints 3 strace -f -qq -e trace=%file -o calls.txt prefix/bin/heddle run a.cu
    if grep -v execve calls.txt | grep -F -e "\"$build/lib" -e "\"${here%/tests/cc}/include"; then
        fail "used the checkout"
    fi

    export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
    gcc "$here/project/query.c" $(pkg-config --cflags --libs heddle) -o query
    prints "1 device" ./query

    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(User C)' \
        'find_package(Heddle 0.1 REQUIRED)' "add_executable(query $here/project/query.c)" \
        'target_link_libraries(query Heddle::heddle)' >CMakeLists.txt
    cmake -B user -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix"
    ninja -C user
    prints "1 device" user/query
}
