cimport cython
from hustings.london cimport _pieces as pieces
from hustings.london cimport codes as c
from hustings.london._table cimport Table

cpdef object score(Table t, int seat)
cdef int final_poverty(Table t, int seat) noexcept nogil
cdef int poverty_penalty(Table t, int poverty) noexcept nogil
cdef int building_prestige(Table t, int seat, bint only_best) noexcept nogil
cdef void write_outcome(Table t, int* scores, int* ranks) noexcept nogil
cdef int tie_break(Table t, int seat, int rival) noexcept nogil
cdef int total_score(Table t, int seat) noexcept nogil
@cython.locals(least=int)
cdef int mover_poorer_by(Table t) noexcept nogil
cdef int arrears(Table t) noexcept nogil
cdef int added_penalty(Table t, int poverty) noexcept nogil
