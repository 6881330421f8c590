/* How both APIs tell a call's older form from today's. */
#pragma once

/* By the number of its arguments, which serves C too. */
#define __HEDDLE_SIXTH(a, b, c, d, e, sixth, ...) sixth

#ifdef __cplusplus
/* By whether its last is a device's number. That type is deduced, or a location in braces would be
 * taken for one. */
#define __HEDDLE_FOR_DEVICE_NUMBER(Result)                                                         \
    template <class __Device>                                                                      \
    inline typename __heddle_result<sizeof __heddle_number(*(__Device *)0), Result>::type
extern "C++" {
char __heddle_number(int);
template <int, class Result> struct __heddle_result {
    typedef Result type;
};
}
#endif
