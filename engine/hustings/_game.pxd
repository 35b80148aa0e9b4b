cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._chronicle cimport Chronicle
from hustings._plain cimport copy_plain, from_plain
from hustings._position cimport Position


@cython.final
cdef class State:
    cdef readonly object game
    cdef readonly long long move_number
    cdef readonly Position _position
    cdef int _move_count
    cdef object _origin, _log
    cdef Chronicle _chronicle
    cdef list _latest
    cdef int[c.RECENT_MOVES] _recent
    cdef int _recent_count

    @cython.locals(number=int)
    cpdef object apply(self, object move)
    @cython.locals(twin=State)
    cpdef State clone(self)
    cdef object _checked(self, object seat)
    cdef object _whole_log(self)
    cdef Chronicle _caught_up(self)
    cdef tuple _policy_numbers(self, object policy)
    cdef object _policy_number(self, object policy)


@cython.locals(state=State)
cpdef State begin(object game, Position position, object origin)
@cython.locals(state=State)
cpdef State unpickled(object game, object origin, object moves)
