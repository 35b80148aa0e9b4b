cimport cython
from hustings_service.referee.clocks cimport Alarm, FairTime, SeatClock


@cython.final
cdef class Contestant:
    cdef readonly bint forfeited
    cdef readonly double lag
    cdef object _entrant, _start, _state, _observer, _log, _seat, _probe, _explain
    cdef FairTime _time
    cdef SeatClock _clock
    cdef Alarm _alarm
    cdef list _faults, _outages, _notes
    cdef dict _late_if_busy
    cdef object _dropped_at, _sent_at, _move, _charged, _moves_told
    cdef Py_ssize_t _closures, _silences, _turns, _faults_told
    cdef bint _is_probing, _is_overdue, _ready, _turn_open, _over

    cdef void _close_turn(self, object move, bint in_time)
