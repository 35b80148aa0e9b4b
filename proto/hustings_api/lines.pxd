cimport cython


@cython.final
cdef class GameLines:
    cdef readonly dict answers
    cdef object _game, _edition, _moves
    cdef list _texts
    cdef tuple _fields
    cdef dict _parts

    @cython.locals(texts=list)
    cpdef bytes turn(self, object move_number, tuple time_left, object view, object events, object strikes, object legal)
    cdef dict _with_parts_written(self, object view)
    @cython.locals(known=tuple)
    cdef object _written(self, object part)


@cython.final
cdef class AnswerReader:
    cdef object _has_read_all
    cdef dict _answers
    cdef bytes _unfinished
    cdef Py_ssize_t _readies_owed, _asked, _answered, _bytes, _lines, _asides, _late
    cdef bint _has_moved

    cpdef void sent_turn(self)
    @cython.locals(line=bytes)
    cpdef list read(self, bytes data, list asides)
    @cython.locals(answers=dict)
    cdef tuple _answer_in(self, bytes line)
