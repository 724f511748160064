fn main { println("a" =~ re"\uD83D") }
