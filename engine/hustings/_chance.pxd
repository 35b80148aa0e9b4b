cimport cython
from hustings cimport _native as native

cdef Py_ssize_t _WORD
cdef native.word _LAST_WORD


cdef class Chance:
    cdef bytes _key, _block
    cdef object _blocks
    cdef Py_ssize_t _used

    @cython.locals(order=list, place=Py_ssize_t, other=Py_ssize_t)
    cpdef list shuffled(self, object items)
    @cython.locals(last_fair=native.word, word=native.word)
    cdef native.word _below(self, native.word limit) except? 0
    @cython.locals(word=native.word, place=Py_ssize_t)
    cdef native.word _word(self) except? 0
