# The compiled twins of vectors.py, inlined into each module that uses them.
from libc.math cimport expf

cdef extern from *:
    """
    /* Sixty-four sums at a time stay in registers while the rows go by. GCC would rearrange the loops, to a sixth of the speed. */
    #if defined(__GNUC__) && !defined(__clang__)
    #define HUSTINGS_AS_WRITTEN __attribute__((optimize("O3", "no-loop-unroll-and-jam")))
    #else
    #define HUSTINGS_AS_WRITTEN
    #endif
    #define HUSTINGS_ADD_ROWS(name, attributes) \
    HUSTINGS_AS_WRITTEN attributes static void name(float *out, const float *table, int width, const int *rows, const float *amounts, int count) { \
        for (int start = 0; start < width; start += 64) { \
            float sums[64]; \
            for (int at = 0; at < 64; at++) sums[at] = out[start + at]; \
            for (int entry = 0; entry < count; entry++) { \
                const float *row = table + (size_t)rows[entry] * width + start, amount = amounts[entry]; \
                for (int at = 0; at < 64; at++) sums[at] += amount * row[at]; \
            } \
            for (int at = 0; at < 64; at++) out[start + at] = sums[at]; \
        } \
    }
    HUSTINGS_ADD_ROWS(hustings_add_rows_plainly, )
    #if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
    HUSTINGS_ADD_ROWS(hustings_add_rows_widely, __attribute__((target("avx2,fma"))))
    #define hustings_add_rows \
        (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? hustings_add_rows_widely : hustings_add_rows_plainly)
    #else
    #define hustings_add_rows hustings_add_rows_plainly
    #endif
    """
    void add_rows "hustings_add_rows"(float* out, float* table, int width, int* rows, float* amounts, int count) nogil

cdef inline float* floats_from(float* cells, Py_ssize_t start) noexcept nogil:
    return cells + start

cdef inline int* indices_from(int* cells, Py_ssize_t start) noexcept nogil:
    return cells + start

cdef inline float dot(float* one, float* other, int width) noexcept nogil:
    cdef float[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t start, lane
    for start in range(0, width, 8):
        for lane in range(8):
            sums[lane] += one[start + lane] * other[start + lane]
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]

cdef inline float exp(float power) noexcept nogil:
    return expf(power)

cdef inline long long whole(double number) noexcept nogil:
    return <long long>number
