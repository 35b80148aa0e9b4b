# The compiled twins of _native.py, inlined into each module that uses them.
from cpython.list cimport PyList_New
from cpython.object cimport PyObject
from libc.limits cimport INT_MAX
from libc.math cimport sqrt
from libc.string cimport memcpy

cdef extern from *:
    """
    #if defined(__GNUC__) || defined(__clang__)
    #define hustings_ctz __builtin_ctzll
    #define hustings_top(x) (63 ^ __builtin_clzll(x))
    #elif defined(_MSC_VER) && defined(_WIN64)
    #include <intrin.h>
    static inline int hustings_ctz(unsigned long long x) { unsigned long i; _BitScanForward64(&i, x); return (int)i; }
    static inline int hustings_top(unsigned long long x) { unsigned long i; _BitScanReverse64(&i, x); return (int)i; }
    #else
    static inline int hustings_top(unsigned long long x) { int i = 0; while (x >>= 1) i++; return i; }
    static inline int hustings_ctz(unsigned long long x) { return hustings_top(x ^ (x - 1)); }
    #endif
    """
    int hustings_ctz(unsigned long long) nogil
    int hustings_top(unsigned long long) nogil

cdef extern from "Python.h":
    ctypedef struct SizedType "PyTypeObject":
        Py_ssize_t tp_basicsize
    long PyLong_AsLongAndOverflow(object, int*)
    SizedType* type_of "Py_TYPE"(object) nogil

cdef extern from *:
    """
    /* A copy spares what __new__ would do: zero a kilobyte or two, and hand the object to the garbage collector.
       And as most copies are soon dropped, the memory of the last one to die is kept for the next. */
    static PyObject *hustings_spare = NULL;

    static inline void hustings_keep_spare(void *dead) {
        if (hustings_spare) PyObject_GC_Del(hustings_spare);
        hustings_spare = (PyObject *)dead;
    }

    static inline int hustings_hold(PyObject *held, void *own_type) {
        if (held != own_type) Py_INCREF(held);
        return 0;
    }

    static inline PyObject *hustings_duplicate(PyObject *source) {
        PyTypeObject *type = Py_TYPE(source);
        PyObject *twin = hustings_spare;
        if (twin && Py_TYPE(twin) == type) {
            hustings_spare = NULL;
            PyObject_Init(twin, type);
        } else {
            if (!(twin = PyObject_GC_New(PyObject, type))) return NULL;
            if (!PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE)) type->tp_free = hustings_keep_spare;
        }
        memcpy(twin + 1, source + 1, (size_t)type->tp_basicsize - sizeof(PyObject));
        type->tp_traverse(twin, hustings_hold, type);
        return twin;
    }
    """
    object duplicate "hustings_duplicate"(object source)

cdef extern from *:
    """
    static inline PyObject *hustings_assemble(PyObject *kind, PyObject *slots, PyObject *values) {
        PyObject *made = ((PyTypeObject *)kind)->tp_alloc((PyTypeObject *)kind, 0);
        for (Py_ssize_t at = 0; made && at < PyTuple_GET_SIZE(slots); at++) {
            PyObject *slot = PyTuple_GET_ITEM(slots, at);
            if (Py_TYPE(slot)->tp_descr_set(slot, made, PyTuple_GET_ITEM(values, at))) Py_CLEAR(made);
        }
        return made;
    }
    """
    object assemble "hustings_assemble"(object kind, tuple slots, tuple values)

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

cdef inline Py_ssize_t address(object value) noexcept:
    return <Py_ssize_t><void*>value

cdef inline list blank_list(int length):
    return PyList_New(length)

cdef extern from *:
    """
    static inline int hustings_fill_in(PyObject *blank, Py_ssize_t index, Py_ssize_t number, PyObject *ready) {
        PyObject *item = number < Py_SIZE(ready) ? Py_NewRef(PyTuple_GET_ITEM(ready, number)) : PyLong_FromSsize_t(number);
        PyList_SET_ITEM(blank, index, item);
        return item ? 0 : -1;
    }
    """
    int fill_in "hustings_fill_in"(list blank, Py_ssize_t index, Py_ssize_t number, tuple ready) except -1

cdef inline bytes pack(int* numbers, int count):
    return (<char*>numbers)[:count * sizeof(int)]

cdef inline void allocate(object target) noexcept:
    pass

cdef inline void copy_fields(object target, object source) noexcept nogil:
    cdef size_t head = sizeof(PyObject)
    memcpy(<char*><void*>target + head, <char*><void*>source + head, type_of(source).tp_basicsize - head)
