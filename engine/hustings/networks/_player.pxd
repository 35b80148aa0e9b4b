cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._position cimport CompiledPosition
from hustings.encoding._features cimport CompiledFeatures, Inputs
from hustings.networks._forward cimport Forward


@cython.final
cdef class Player:
    cdef CompiledFeatures features
    cdef Forward forward
    cdef Inputs inputs

    cdef void weigh(self, CompiledPosition position, float sharpness) noexcept nogil
    cdef void judge(self, CompiledPosition position) noexcept nogil
    cdef int choose(self, CompiledPosition position, float sharpness, native.word stream) noexcept nogil
    cpdef object play_to_end(self, CompiledPosition position, float sharpness, native.word stream)
