trait S {
  f(Self) -> Int
}

impl[T] S for Array[T] with f(self : Self, self)
