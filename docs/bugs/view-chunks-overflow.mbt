fn main {
  for v in [b'\x05', b'\x05', b'\x07'][:].chunks(2147483646) { for v1 in v { println(v1.to_int()) }; println("end") }
}
