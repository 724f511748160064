fn main { for _ in 2147483647..<=2147483647 { println(0) } }
