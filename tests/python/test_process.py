"""The module within a Python process: threads, fork, exit, and other compilers beside it."""

import importlib.util
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import jitrun


def test_the_gil_is_released_during_a_run():
    # The kernel cannot end until Python, on this thread, has answered it.
    wait = jitrun.jit("""
        void wait(int* flags) {
          volatile int* shared = flags;
          shared[0] = 1;
          while (shared[1] == 0) {}
        }""")
    flags = np.zeros(2, "i4")
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(wait, flags)
        while flags[0] == 0 and not call.done():
            time.sleep(0.001)
        flags[1] = 1
        assert call.result() is None


def test_the_gil_is_released_during_a_compile(run_script):
    # With so long a switch interval, the main thread runs only if the compiling one lets it.
    output = run_script("""
        import sys, threading, jitrun
        f = jitrun.jit("int f(int x) { return x + 12345; }", cache=False)
        f.signatures()
        sys.setswitchinterval(1000)
        events = []
        thread = threading.Thread(target=lambda: events.append(f.compile(1)))
        thread.start()
        events.append("main")
        thread.join()
        print(*events)""")
    assert output == "main off\n"


def test_threads_share_a_function():
    total = jitrun.jit(
        "auto total(ndarray<const long> a, long sum) {"
        "  for (auto i : prange(a.size())) sum += a[i];  return sum; }",
        target="parallel",
    )
    a = np.arange(1000)
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(lambda k: total(a, sum=k), range(200)))
    assert sums == [499500 + k for k in range(200)]


def test_a_stop_from_another_thread_cancels():
    spin = jitrun.jit(
        "void spin(int* count) { for (auto i : prange(1L << 40)) atomicAdd(count, 1); }",
        target="parallel",
    )
    stop = jitrun.Stop()
    count = np.zeros(1, "i4")
    spin.compile(count)
    threading.Timer(0.02, stop.request).start()
    with pytest.raises(jitrun.Cancelled):
        spin(count, stop=stop)


def test_a_forked_child_works_and_a_busy_daemon_does_not_spoil_the_exit(run_script):
    output = run_script("""
        import os, threading, time, warnings, jitrun
        warnings.simplefilter('ignore', DeprecationWarning)  # Of forking with threads.
        total = jitrun.jit(
            "long total(long n) { long s = 0; for (auto i : prange(n)) s += i; return s; }",
            target="parallel")
        total(10**6)
        if os.fork() == 0:
            print(total(1000), flush=True)
            os._exit(0)
        os.wait()

        def work():
            while True:
                total(1000)
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.02)""")
    assert output == "499500\n"


def test_importing_loads_neither_numpy_nor_the_compiler(run_script):
    output = run_script("""
        import sys, jitrun
        print("numpy" in sys.modules, "libjitrun-compiler" in open("/proc/self/maps").read())""")
    assert output == "False False\n"


# Each imports a library and has it do parallel work, so that its compiler and threads are live.
USES = {
    "jitrun": """
import jitrun
print(jitrun.jit('''double f(ndarray<const double> a) {
  double s = 0;
  for (auto i : prange(a.size())) s += a[i];
  return s;
}''', target="parallel", cache=False)(a))""",
    "numba": """
import numba
@numba.njit(parallel=True)
def f(a):
    s = 0.0
    for i in numba.prange(a.size):
        s += a[i]
    return s
print(f(a))""",
    "torch": """
import torch
print(torch.from_numpy(a).sum().item())""",
}


@pytest.mark.parametrize(
    "order",
    [*itertools.permutations(["jitrun", "numba"]), *itertools.permutations(["jitrun", "torch"])],
    ids="-".join,
)
def test_beside_another_compiler_in_either_order(order, run_script):
    for name in order:
        if importlib.util.find_spec(name) is None:
            pytest.skip(f"{name} is not installed")
    uses = [USES[name] for name in (*order, order[0])]
    output = run_script("import numpy as np\na = np.ones(100_000)" + "".join(uses))
    assert output.split() == ["100000.0"] * 3
