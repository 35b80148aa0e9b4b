cimport cython
from hustings cimport _native as native
from hustings.london cimport codes as c


@cython.final
cdef class Worths:
    cdef unsigned char[c.MAX_CARDS + 1] stage_at
    cdef unsigned char[c.OWNERS] per
    cdef long long[c.STAGES * c.OWNERS] use, use_per, lasting, hold, credit
    cdef long long[c.STAGES] pound, poverty, loan, debt, housed, stack, crowd, take, pair, build, act, develop, full_hand
    cdef long long[c.STAGES] run, run_rich, run_used, activate, buy, draw_three, wanted, surplus, hand, repay, spare
    cdef unsigned char[c.OWNERS] houses
    cdef long long[c.STAGES] run_penalty
