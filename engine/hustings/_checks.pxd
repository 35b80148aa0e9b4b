from hustings cimport _native as native

cdef int number(object value, int low, int high, str where, object at=*) except -1
cdef int key(object value, dict ids, str where, object at=*) except -1
cdef tuple keys(object values, dict ids, Py_ssize_t most, str where, object at=*)
cdef bint flag(object value, str where, object at=*) except -1
cdef tuple tuple_of(object items, object kind, str where, object at=*)
cdef int that(bint holds, str otherwise, object at=*) except -1
