fn main {
  let p = @argparse.PositionArg("p", allow_hyphen_values=true)
  let a = @argparse.Command("a", flags=[FlagArg("v", negatable=true)], positionals=[p])
  println((try! a.parse(argv=["--no-v"])).flags.contains("v"))
}
