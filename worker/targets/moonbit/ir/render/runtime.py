"""What a program declares to run `async` code with no library: a way to start it, and a scheduler of one task."""

RUN_ASYNC, RUN_TASK, PAUSE = "run_async", "run_task", "pause"

# The language's documentation gives this as the way to start `async` code without a runtime.
DECLARES_RUN_ASYNC = f'fn {RUN_ASYNC}(f : async () -> Unit noraise) = "%async.run"\n'

_SCHEDULER = f"""\
let waiting : Array[() -> Unit] = []
async fn[T] suspend(f : ((T) -> Unit) -> Unit) -> T noraise + nocancel = "%async.suspend"
$async fn[T] {PAUSE}(x : T) -> T noraise + nocancel {{ suspend(k => waiting.push(() => k(x))) }}
$fn {RUN_TASK}(task : async () -> Unit noraise, meanwhile : () -> Unit) -> Unit {{
  {RUN_ASYNC}(task)
  while waiting.pop() is Some(k) {{
    meanwhile()
    k()
  }}
}}
"""


def scheduler(*, is_public: bool) -> str:
    return _SCHEDULER.replace("$", "pub " * is_public)
