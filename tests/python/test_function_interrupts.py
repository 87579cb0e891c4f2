"""Ctrl-C during a call. Each test has a process of its own, which signals itself."""

import textwrap

import pytest

# `spin` runs until a thread has sent the signal, and then for ever or, if `ends`, until told.
PRELUDE = """
import os, signal, threading, time, numpy as np, jitrun
signal.signal(signal.SIGINT, signal.default_int_handler)
source = '''
    void step(int* flags) { atomicExch(flags, 1); }
    void spin(int* flags) { for (auto i : prange(1L << 50)) step(flags); }
    void wait(int* flags) {
      for (auto i : prange(100'000)) do step(flags); while (atomicAdd(flags + 1, 0) == 0);
    }
    void tiny() { for (auto i : prange(1)) {} }'''
spin, wait, tiny = (jitrun.jit(source, entry=e, parallel=True) for e in ("spin", "wait", "tiny"))

def outcome(call, **keywords):
    flags = np.zeros(2, "i4")
    def interrupt():
        while flags[0] == 0:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.05)
        flags[1] = 1
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        call(flags, **keywords)
        print("finished")
    except BaseException as error:
        print(type(error).__name__)
"""


@pytest.fixture
def run(run_script):
    return lambda source: run_script(PRELUDE + textwrap.dedent(source)).split()


def test_each_way_of_calling_is_stopped_and_works_afterwards(run):
    output = run("""
        kernel = jitrun.jit("__global__ void k(int* f) { atomicExch(f, 1); }", target="parallel")
        dispatcher = jitrun._core.Dispatcher()
        dispatcher._remember((np.zeros(2, "i4"),), spin)
        for call in spin, spin.call, dispatcher, kernel[(2**30, 65535), 32]:
            outcome(call)
            tiny()
        outcome(spin, stop=jitrun.Stop())""")
    assert output == ["KeyboardInterrupt"] * 5


def test_it_works_after_the_handler_is_set_again_and_after_many_calls(run):
    output = run("""
        for _ in range(10_000):
            tiny()
        outcome(spin)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        outcome(spin)""")
    assert output == ["KeyboardInterrupt"] * 2


def test_a_users_handler_lets_the_call_finish(run):
    output = run("""
        tiny()
        signal.signal(signal.SIGINT, lambda *_: print("handled"))
        outcome(wait)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        outcome(wait)""")
    assert output == ["handled", "finished", "finished"]


def test_an_interrupt_between_calls_is_pythons_alone(run):
    output = run("""
        tiny()
        outcome(lambda flags: (flags.fill(1), time.sleep(100)))
        print(tiny())""")
    assert output == ["KeyboardInterrupt", "None"]


def test_another_threads_call_goes_on(run):
    output = run("""
        from concurrent.futures import ThreadPoolExecutor
        tiny()
        calls = []
        def start(flags):
            calls.append(ThreadPoolExecutor().submit(wait, flags))
            time.sleep(100)
        outcome(start)
        print(calls[0].result())""")
    assert output == ["KeyboardInterrupt", "None"]


def test_a_handler_that_passes_the_signal_back_does_not_loop(run):
    output = run("""
        import faulthandler
        tiny()
        faulthandler.register(signal.SIGINT, open(os.devnull, "w"), chain=True)
        outcome(spin)""")
    assert output == ["KeyboardInterrupt"]
