# The way from heddle-cc --check to a report.

test_a_project_is_checked() {
    cp -R "$here"/project/* .
    heddle-cc --check -dc main.cu counter.cu report.c
    heddle-cc --check main.o counter.o report.o -o clean
    prints "$(cat expected)" heddle check clean

    sed -i '/cudaDeviceSynchronize/d' main.cu
    heddle-cc --check -rdc=true main.cu counter.o report.o -o racy
    ends_with 66 "main.cu:" ./racy
    ends_with 66 "counter.cu:" heddle check --json report.json racy
    grep -q '"host-race"' report.json
}

test_an_unchecked_executable_is_refused() {
    program a.cu 1
    heddle-cc a.cu
    ends_with 2 "was not built for checking" heddle check a.out
}

test_a_crash_is_no_clean_bill() {
    echo 'int main() { abort(); }' >a.cu
    ends_with 134 "the program crashed" heddle check a.cu
}

test_checking_keeps_the_habits_of_nvcc() {
    prints "$(cat "$here/programs/as_under_nvcc.out")" heddle check -w "$here/programs/as_under_nvcc.cu"
}
