fn main {
  println(Hash::hash(Float::reinterpret_from_uint(1U << 31)) == Hash::hash((0.0 : Float)))
}
