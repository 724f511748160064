fn main { println((0, b"") is (_, [u1be(_), i7be(_)])) }
