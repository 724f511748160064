fn main { println(((1.0 : Float) < (0.0 : Float)) is false) }
