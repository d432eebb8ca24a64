"""Threads, forks, exits and imports, each in an interpreter of its own."""

import subprocess
import sys

import pytest

PRELUDE = """
import os, sys, threading
import numpy as np
import variate
key = variate.Key(1)
"""


def run(script, before_import=""):
    program = before_import + PRELUDE + script
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", program]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, "")


def test_no_framework_is_imported():
    run("""
variate.normal(key, size=3)
assert not {"torch", "jax", "cupy"} & set(sys.modules)
""")


def test_the_gil_is_released():
    # With this interval the main thread runs on only if the filling one lets go by itself.
    run("""
sys.setswitchinterval(1000)
out, seen = np.empty(1 << 20, np.float32), False
variate.normal(key, out=out)
def fill():
    for _ in range(2000):
        if seen:
            return
        variate.normal(key, out=out)
    os._exit(1)
thread = threading.Thread(target=fill)
thread.start()
seen = True
thread.join()
""")


def test_threads_share_a_generator():
    run("""
generator, values = variate.Generator(1), []
def draw():
    values.extend([generator.random() for _ in range(200)])
threads = [threading.Thread(target=draw) for _ in range(4)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
alone = variate.Generator(1)
assert sorted(values) == sorted(alone.random() for _ in range(800))
""")


def test_a_child_works_though_it_was_forked_while_threads_filled_and_compiled():
    run("""
import itertools, signal
expected, is_done = variate.normal(key, size=1 << 18), False
def keep_busy(dtypes):
    for dtype in itertools.cycle(dtypes):
        if is_done:
            return
        variate.bits(key, size=1 << 18, dtype=dtype)
threads = [threading.Thread(target=keep_busy, args=[dtypes])
           for dtypes in (["int8", "int16"], ["int32", "int64"])]
[thread.start() for thread in threads]
try:
    for _ in range(6):
        if (child := os.fork()) == 0:
            signal.alarm(120)
            variate.bits(key, size=3, dtype="int64")
            os._exit(int((variate.normal(key, size=1 << 18) != expected).any()))
        assert os.waitpid(child, 0)[1] == 0
finally:
    is_done = True
""")


@pytest.mark.parametrize("when", ["before", "after_in_parent", "after_in_child"])
def test_an_earlier_hook_of_a_fork_may_sample(when):
    hook = f"""
import os, signal
def hook():
    signal.alarm(60)
    assert (variate.normal(key, size=1 << 18) == expected).all()
os.register_at_fork({when}=hook)
"""
    script = """
expected = variate.normal(key, size=1 << 18)
if (child := os.fork()) == 0:
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
thread = threading.Thread(target=hook)
thread.start()
thread.join()
"""
    run(script, before_import=hook)


@pytest.mark.parametrize(
    "work",
    [
        "variate.normal(key, out=out)",
        "variate.normal(key, out=Slow())",
        "variate.normal(key, Slow(), out=out)",
        "variate.emit('gamma', 'asm', shape=2.5)",
        "os.waitpid(os.fork() or os._exit(0), 0)",
    ],
    ids=["filling", "borrowing", "reading a parameter", "compiling", "forking"],
)
def test_a_daemon_thread_does_not_spoil_the_exit(work):
    run(f"""
import time
out = variate.normal(key, size=1000)
class Slow:
    def __dlpack_device__(self):
        return out.__dlpack_device__()
    @property
    def __dlpack__(self):
        time.sleep(0.01)
        return out.copy().__dlpack__
def work():
    while True:
        try:
            {work}
        except RuntimeError:  # Python refuses to fork at exit.
            return
class Linger:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)
sys.modules["linger"] = Linger()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
""")


# The watcher signals once the first value is written, which is long before the last.
WATCHED = """
import signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
out = np.zeros(1 << 27, np.float16)
def watch():
    while not out[:9].any():
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=watch, daemon=True).start()
"""


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_long_call_and_nothing_is_written_later(threads):
    script = """
generator = variate.Generator(key)
try:
    generator.beta(0.5, 0.7, out=out)
    sys.exit("the call was not interrupted")
except KeyboardInterrupt:
    assert not out[-999:].any()
out[:] = 0
assert generator.beta(0.5, 0.7) == variate.Generator(key).beta(0.5, 0.7)
time.sleep(0.3)
assert not out.any()
"""
    run(WATCHED + script, before_import=f"import os; os.environ['VARIATE_THREADS'] = '{threads}'")


@pytest.mark.parametrize(
    "call",
    [
        "variate.normal(key, size=10**8, device='reference')",
        "variate.uniform(key, np.zeros((10**4, 1)), np.ones(10**5), dtype=np.float16)",
        "variate.multivariate_normal(key, np.zeros(3000), np.eye(3000) + 1)",
    ],
)
def test_ctrl_c_ends_long_work_on_the_host(call):
    # Left to run, each call takes many times as long as this allows.
    run(f"""
import signal, time
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 2)
started = time.process_time()
try:
    {call}
    sys.exit("the call was not interrupted")
except KeyboardInterrupt:
    assert time.process_time() - started < 6
""")


def test_a_handler_may_sample_and_fork_in_a_long_call_and_no_value_changes():
    script = """
seen = []
def handle(*_):
    if (child := os.fork()) == 0:
        os._exit(0)
    seen.extend([os.waitpid(child, 0)[1], out[-999:].any(), variate.normal(key, size=9).any()])
signal.signal(signal.SIGINT, handle)
variate.beta(key, 0.5, 0.7, out=out)
assert seen == [0, False, True]
for first in range(0, out.size, 1 << 22):
    part = variate.beta(key, 0.5, 0.7, 999, dtype=np.float16, first=first)
    assert (out[first : first + 999] == part).all()
"""
    run(WATCHED + script, before_import="import os; os.environ['VARIATE_THREADS'] = '1'")


def test_only_a_kernel_on_the_cpu_needs_llvm(device):
    name = "reference" if device.type == "cpu" else "cuda"
    script = f"""
import torch
assert [each.problem for each in variate.devices() if each.name == "cpu"] != [""]
for weights in ([0, 5], np.array([0, 5]), torch.tensor([0, 5])):
    assert np.asarray(variate.Array(weights)).tolist() == [0, 5]
    for keys in (key, variate.key_array(key.split())):
        assert variate.discrete(keys, weights, size=2, device={name!r}).tolist() == [1, 1]
"""
    run(script, before_import="import os; os.environ['VARIATE_LLVM'] = os.devnull")


def test_the_processes_of_a_fork_never_repeat_each_others_values_unasked():
    run("""
import copy
def is_refused(draw):
    if (child := os.fork()) == 0:
        try:
            draw()
        except RuntimeError as error:
            os._exit(int("a generator of its own from spawn" in str(error)))
        os._exit(0)
    return os.waitpid(child, 0)[1] != 0
for generator in (variate.Generator(), variate.Generator(variate.Key(1, 2**64 - 1))):
    generator.random()
    workers = generator.spawn(2)
    assert not is_refused(lambda: [generator.random(), generator.random()])
    assert is_refused(generator.random)
    assert not is_refused(lambda: copy.copy(generator).random())
    for rank in range(2):
        assert not is_refused(workers[rank].random)
        assert not is_refused(lambda: generator.spawn(2)[rank].random())
    assert is_refused(lambda: workers[0].shuffle([1, 2]))
""")
