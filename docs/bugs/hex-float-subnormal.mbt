fn main { println(0x1.8p-1074) }
