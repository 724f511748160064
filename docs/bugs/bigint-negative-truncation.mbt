fn main { println((-36893488147419103231N).to_int64()) }
