fn main { println((0, println(0)).0) }
