cimport cython

cdef object _SAME
cdef dict _FIELDS

@cython.locals(changes=dict, names=tuple, at=Py_ssize_t)
cdef object _change(object old, object new)
cdef object _whole(object value)
cdef tuple _fields(type kind)
