struct S(S?)

struct T(S?)
