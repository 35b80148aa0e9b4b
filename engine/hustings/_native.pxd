# The compiled twins of _native.py, inlined into each module that uses them.
from cpython.object cimport PyObject
from libc.string cimport memcpy

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int hustings_ctz(unsigned long long x) { unsigned long i; _BitScanForward64(&i, x); return (int)i; }
    #else
    #define hustings_ctz __builtin_ctzll
    #endif
    """
    int hustings_ctz(unsigned long long) nogil

ctypedef unsigned long long word

cdef enum:
    COMPILED = 1

cdef inline word bit(int place) noexcept nogil:
    return (<word>1) << place

cdef inline int lowest_bit(word bits) noexcept nogil:
    return hustings_ctz(bits)

cdef inline word advance(word stream) noexcept nogil:
    return stream + 0x9E3779B97F4A7C15ULL

cdef inline int below(word stream, int limit) noexcept nogil:
    stream = (stream ^ (stream >> 30)) * 0xBF58476D1CE4E5B9ULL
    stream = (stream ^ (stream >> 27)) * 0x94D049BB133111EBULL
    return <int>(((stream >> 32) * <word>limit) >> 32)

cdef inline void allocate(object target) noexcept:
    pass

cdef extern from "Python.h":
    ctypedef struct SizedType "PyTypeObject":
        Py_ssize_t tp_basicsize
    SizedType* type_of "Py_TYPE"(object) nogil

cdef inline void copy_fields(object target, object source) noexcept nogil:
    cdef size_t head = sizeof(PyObject)
    memcpy(<char*><void*>target + head, <char*><void*>source + head, type_of(source).tp_basicsize - head)
