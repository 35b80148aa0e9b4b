# The compiled twins of arrays.py, inlined into each module that uses them.
from libc.string cimport memset

cdef extern from "Python.h":
    Py_buffer* PyMemoryView_GET_BUFFER(object)
    void* tuple_item "PyTuple_GET_ITEM"(object, Py_ssize_t) nogil

cdef inline void* start_of(object cells) except? NULL:
    return PyMemoryView_GET_BUFFER(cells).buf

cdef inline float* floats(object cells) except? NULL:
    return <float*>start_of(cells)

cdef inline unsigned char* flags(object cells) except? NULL:
    return <unsigned char*>start_of(cells)

cdef inline long long* numbers(object cells) except? NULL:
    return <long long*>start_of(cells)

cdef inline int* indices(object cells) except? NULL:
    return <int*>start_of(cells)

cdef inline float* blank_floats(float* cells, Py_ssize_t row, Py_ssize_t width) noexcept nogil:
    return <float*>memset(cells + row * width, 0, width * sizeof(float))

cdef inline unsigned char* blank_flags(unsigned char* cells, Py_ssize_t row, Py_ssize_t width) noexcept nogil:
    return <unsigned char*>memset(cells + row * width, 0, width)

cdef inline void* item(tuple items, Py_ssize_t index) noexcept nogil:
    return tuple_item(items, index)

cdef inline unsigned long long scramble(unsigned long long stream) noexcept nogil:
    stream = (stream ^ (stream >> 32)) * 0xD6E8FEB86659FD93ULL
    stream = (stream ^ (stream >> 32)) * 0xD6E8FEB86659FD93ULL
    return stream ^ (stream >> 32)
