cimport cython
from hustings._moulds cimport Mould

cdef dict _BLANKS
cdef int SCALAR, LIST, CHOICE, RECORD

@cython.locals(blank=dict, plain=dict)
cpdef object to_plain(object value)
cpdef object copy_plain(object value, int depth=*)


@cython.final
cdef class Reader:
    cdef object kind
    cdef int shape
    cdef bint is_optional
    cdef dict parts
    cdef Reader item
    cdef Mould mould

    cdef object read(self, object data)
    @cython.locals(items=list)
    cdef object _read_list(self, object data)
    cdef object _read_choice(self, object data)
    @cython.locals(parts=dict, values=list, reader=Reader)
    cdef object _read_record(self, object data)
    cdef dict _prepare_record(self)


@cython.locals(reader=Reader)
cpdef object from_plain(object kind, object data, str where)
