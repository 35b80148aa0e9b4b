cimport cython
from hustings_api.wire cimport Form


@cython.final
cdef class Stream:
    cdef readonly object peer, heartbeat, version, outbox, status
    cdef public StreamSeat seat
    cdef public object on_news
    cdef public long long last_turn_id
    cdef readonly bint is_open
    cdef object _arena, _limits, _games, _handles, _asked_at, _round_trips
    cdef bint _may_ping, _greeted, _reports_thinking
    cdef Py_ssize_t _spare

    cpdef void send(self, bytes message)
    cpdef void ask(self, bytes message)
    cdef void _on_move(self, object move)
    cdef void _time_answer(self, object answer)


@cython.final
cdef class StreamSeat:
    cdef readonly object handle, peer, version
    cdef public bint is_ready
    cdef readonly bint dismissed
    cdef public object when_ready, when_dismissed
    cdef object _arena, _start, _listener, _failure, _turn, _end
    cdef Stream _stream
    cdef Form _turn_form
    cdef list _events, _strikes
    cdef long long _id_before
    cdef Py_ssize_t _events_sent, _strikes_sent

    cpdef void on_move(self, long long turn_id, object move, object note)
    @cython.locals(stream=Stream)
    cdef void _send_turn(self)
