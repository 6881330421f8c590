// For programs that check themselves on the host.
#pragma once

#include <cstdio>

static int failures;

static void expect(const char *what, double got, double wanted) {
    if (got == wanted) return;
    printf("%s: %.17g, not %.17g\n", what, got, wanted);
    failures++;
}
