# The compiled twins of _native.py, inlined into each module that uses them.
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.object cimport PyObject, traverseproc
from cpython.ref cimport Py_INCREF
from libc.limits cimport INT_MAX
from libc.math cimport sqrt
from libc.string cimport memcpy

from hustings cimport codes as c

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int hustings_ctz(unsigned long long x) { unsigned long i; _BitScanForward64(&i, x); return (int)i; }
    static __inline int hustings_top(unsigned long long x) { unsigned long i; _BitScanReverse64(&i, x); return (int)i; }
    #else
    #define hustings_ctz __builtin_ctzll
    #define hustings_top(x) (63 ^ __builtin_clzll(x))
    #endif
    """
    int hustings_ctz(unsigned long long) nogil
    int hustings_top(unsigned long long) nogil

cdef extern from "Python.h":
    ctypedef struct SizedType "PyTypeObject":
        Py_ssize_t tp_basicsize
        traverseproc tp_traverse
    long PyLong_AsLongAndOverflow(object, int*)
    SizedType* type_of "Py_TYPE"(object) nogil

cdef extern from *:
    """
    #define hustings_new_untracked(type) PyObject_GC_New(PyObject, type)
    """
    object new_untracked "hustings_new_untracked"(SizedType*)

ctypedef unsigned long long word

cdef enum:
    COMPILED = 1

cdef inline word bit(int place) noexcept nogil:
    return (<word>1) << place

cdef inline int lowest_bit(word bits) noexcept nogil:
    return hustings_ctz(bits)

cdef inline int highest_bit(word bits) noexcept nogil:
    return hustings_top(bits)

cdef inline int count_bits(word bits) noexcept nogil:
    # Not every x86-64 has an instruction for this. Where the target has one, compilers know the idiom.
    bits -= (bits >> 1) & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + ((bits >> 2) & 0x3333333333333333ULL)
    return <int>((((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56)

cdef inline int nth_bit(word bits, int skipped) noexcept nogil:
    # The first few steps are always taken, so that a small set leaves no branch to mispredict.
    cdef word[8] rest
    cdef int step
    rest[0] = bits
    for step in range(7):
        rest[step + 1] = rest[step] & (rest[step] - 1)
    bits = rest[skipped if skipped < 7 else 7]
    for step in range(7, skipped):
        bits &= bits - 1
    return hustings_ctz(bits)

cdef inline long long root(long long number) noexcept nogil:
    return <long long>sqrt(<double>number)

cdef inline word mix(word key, long long number) noexcept nogil:
    key = (key + <word>number + 0x9E3779B97F4A7C15ULL) * 0xBF58476D1CE4E5B9ULL
    return key ^ (key >> 29)

cdef inline word advance(word stream) noexcept nogil:
    return stream + 0x9E3779B97F4A7C15ULL

cdef inline int below(word stream, int limit) noexcept nogil:
    stream = (stream ^ (stream >> 30)) * 0xBF58476D1CE4E5B9ULL
    stream = (stream ^ (stream >> 27)) * 0x94D049BB133111EBULL
    return <int>(((stream >> 32) * <word>limit) >> 32)

cdef inline int small_int(object value) noexcept:
    cdef int overflow = 0
    cdef long number = PyLong_AsLongAndOverflow(value, &overflow) if type(value) is int else -1
    return <int>number if 0 <= number <= INT_MAX else -1

cdef inline list to_list(unsigned short* numbers, int count, tuple ready_made):
    # Making the list can start a garbage collection, and so another thread, which might write over the numbers.
    cdef unsigned short[c.MAX_LEGAL] own
    cdef int index
    memcpy(own, numbers, count * sizeof(unsigned short))
    cdef list made = PyList_New(count)
    for index in range(count):
        number = ready_made[own[index]] if own[index] < len(ready_made) else <object>own[index]
        Py_INCREF(number)
        PyList_SET_ITEM(made, index, number)
    return made

cdef inline bytes pack(int* numbers, int count):
    return (<char*>numbers)[:count * sizeof(int)]

cdef inline void allocate(object target) noexcept:
    pass

cdef inline object duplicate(object source):
    # This spares what `__new__` would do: zero a kilobyte or two, and hand the object to the garbage collector.
    twin = new_untracked(type_of(source))
    copy_fields(twin, source)
    type_of(twin).tp_traverse(<PyObject*>twin, hold_reference, type_of(twin))
    return twin

cdef inline int hold_reference(PyObject* held, void* own_type) except -1:
    if <void*>held != own_type:
        Py_INCREF(<object>held)
    return 0

cdef inline void copy_fields(object target, object source) noexcept nogil:
    cdef size_t head = sizeof(PyObject)
    memcpy(<char*><void*>target + head, <char*><void*>source + head, type_of(source).tp_basicsize - head)
