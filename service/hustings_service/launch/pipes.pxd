cimport cython
from hustings_api.lines cimport AnswerReader, GameLines


@cython.final
cdef class Pipes:
    cdef public PipeSeat seat
    cdef readonly bint is_open, has_begun
    cdef readonly object breach, log, ends
    cdef readonly AnswerReader reader
    cdef object _on_close, _tap, _loop, _unsent, _timer, _files, _unread, _input, _output, _theirs
    cdef bytearray _buffer
    cdef bint _is_ending

    cpdef void send(self, bytes line)
    @cython.locals(buffer=bytearray, data=bytes, seat=PipeSeat)
    cpdef object read(self)


@cython.final
cdef class PipeSeat:
    cdef readonly bint is_ready, has_ended
    cdef public object when_ready, when_dismissed
    cdef Pipes _pipes
    cdef GameLines _lines
    cdef object _listener, _failure

    @cython.locals(pipes=Pipes)
    cpdef object ask(self, object turn)
    cpdef void on_answer(self, object turn, object move, object note)
