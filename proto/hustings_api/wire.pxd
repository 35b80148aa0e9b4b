cimport cython

cdef int _VARINT, _ZIGZAG, _DOUBLE, _TEXT, _MESSAGE
cdef object _pack_double


@cython.final
cdef class Form:
    cdef tuple _fields

    cpdef bytes encode(self, object value)
    @cython.locals(field=_Field)
    cdef void _write(self, bytearray out, object value)


@cython.final
cdef class _Field:
    cdef object _read
    cdef tuple _steps
    cdef Form _form
    cdef int _kind, _tag
    cdef bint _is_repeated, _has_presence, _is_packed

    cdef void write(self, bytearray out, object whole)
    cdef object _converted(self, object value)
    @cython.locals(start=Py_ssize_t)
    cdef void _write_packed(self, bytearray out, object values)
    @cython.locals(number=cython.longlong, start=Py_ssize_t)
    cdef void _write_one(self, bytearray out, object value)


@cython.locals(shift=int)
cdef void _write_varint(bytearray out, long long number)
cdef Py_ssize_t _begin_part(bytearray out)
@cython.locals(size=Py_ssize_t)
cdef void _end_part(bytearray out, Py_ssize_t start)
