/* Random indices for the tests of gather and scatter. */
#pragma once

#include "support.h"

typedef struct {
    HdType type;
    size_t limit;
    Buffer list, flag;
} TestIndices;

/* Each is below `limit`, except a few if `strays`. Index types take turns from call to call. */
TestIndices indices_new(size_t count, size_t limit, bool strays);
HdIndices indices_for_job(const TestIndices *indices);
/* False for an index out of range, which is then expected to set the flag. */
bool indices_get(TestIndices *indices, size_t position, size_t *index);
void indices_check(TestIndices *indices);
