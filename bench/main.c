/* heddle-bench: Heddle's speed on the CPU, beside PoCL and plain OpenMP loops. */
#include "measure.h"
#include "tables.h"

#include <getopt.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *subject;
    void (*print)(const Options *options);
    const Workload *workloads;
} tables[] = {
    {"textbook", "textbook kernels against PoCL and OpenMP", print_textbook_table,
     textbook_workloads},
    {"styles", "kernels in other styles against OpenMP", print_style_table, style_workloads},
    {"threads", "one thread against two", print_thread_table, NULL},
    {"launch", "an empty launch, and the idle device", print_launch_table, NULL},
    {"grid", "time and memory as the grid grows", print_grid_table, NULL},
    {"jit", "compile time as a kernel grows", print_jit_table, NULL},
    {"turnaround", "heddle run, after an edit and with none", print_turnaround_table, NULL},
};

static noreturn void usage(FILE *to, int status) {
    fputs(
        "usage: heddle-bench [--heddle-only] [--cpu-time] [--runs N] [TABLE... | WORKLOAD...]\n\n",
        to);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        fprintf(to, "  %-12s%s\n", tables[i].name, tables[i].subject);
        for (const Workload *each = tables[i].workloads; each && each->name; each++)
            fprintf(to, "    %s\n", each->name);
    }
    exit(status);
}

static size_t table_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (strcmp(tables[i].name, name) == 0) return i;
        for (const Workload *each = tables[i].workloads; each && each->name; each++)
            if (strcmp(each->name, name) == 0) return i;
    }
    fprintf(stderr, "heddle-bench: no table or workload is named '%s'\n", name);
    usage(stderr, EXIT_FAILURE);
}

static void print_machine(const Options *options) {
    char line[4096], model[256] = "an unknown CPU";
    bool has_avx512 = false;
    FILE *info = fopen("/proc/cpuinfo", "r");
    while (info && fgets(line, sizeof line, info)) {
        sscanf(line, "model name : %255[^\n]", model);
        has_avx512 |= strstr(line, " avx512f") != NULL;
    }
    if (info) fclose(info);
    printf("%s, %d CPUs, %s AVX-512. Best of %d runs.\n", model, omp_get_num_procs(),
           has_avx512 ? "with" : "without", options->runs);
}

int main(int argc, char **argv) {
    static const struct option flags[] = {{"heddle-only", no_argument, NULL, 'o'},
                                          {"cpu-time", no_argument, NULL, 'c'},
                                          {"runs", required_argument, NULL, 'r'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    Options options = {.runs = 10};
    for (int flag; (flag = getopt_long(argc, argv, "ocr:h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'o': options.heddle_only = true; break;
        case 'c': count_cpu_time(); break;
        case 'r': options.runs = (int)strtol(optarg, NULL, 10); break;
        case 'h': usage(stdout, EXIT_SUCCESS);
        default: usage(stderr, EXIT_FAILURE);
        }
    }
    if (options.runs < 1) usage(stderr, EXIT_FAILURE);

    enum { SKIPPED, IN_PART, WHOLE } chosen[COUNT_OF(tables)] = {SKIPPED};
    for (int i = optind; i < argc; i++) {
        size_t table = table_of(argv[i]);
        if (chosen[table] != WHOLE)
            chosen[table] = strcmp(tables[table].name, argv[i]) == 0 ? WHOLE : IN_PART;
    }
    setenv("HEDDLE_DEVICE", "cpu", 0);
    print_machine(&options);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        options.workloads = chosen[i] == IN_PART ? argv + optind : NULL;
        if (chosen[i] != SKIPPED || optind == argc) tables[i].print(&options);
    }
    return measurements_failed() ? EXIT_FAILURE : EXIT_SUCCESS;
}
