cimport cython
from hustings._moulds cimport Mould
from hustings._position cimport Position

cdef Mould EVENT


@cython.final
cdef class Chronicle:
    cdef list moves
    cdef tuple _table
    cdef Position _position
    cdef Chronicle _model
    cdef object _read_up_to
    cdef int _read_ahead
    cdef list _own, _others, _first_event

    cdef int catch_up(self, object log, int* recent, int count) except -1
    @cython.locals(first=Py_ssize_t, place=Py_ssize_t, seen=list)
    cdef list seen_by(self, object seat, object since)
    cdef int _read(self, object log) except -1
    cdef list _not_yet_read(self, bytes packed)
    @cython.locals(count=Py_ssize_t, model=Chronicle)
    cdef int _record(self, int move) except -1
    @cython.locals(count=Py_ssize_t, end=Py_ssize_t, model=Chronicle)
    cdef int _leave_model(self) except -1
    cdef int _announce(self, object number, int move) except -1
