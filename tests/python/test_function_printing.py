"""What kernels print on the CPU reaches sys.stdout."""

import contextlib
import io

import numpy as np
import pytest

import jitrun


def printed(call, *args):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        call(*args)
    return text.getvalue()


def printing(statements, parameters="", **options):
    f = jitrun.jit(f"void f({parameters}) {{ {statements} }}", **options)
    f._quiet()  # Clang does not know %R.
    return f


@pytest.mark.parametrize("opt", [0, 3])
def test_all_that_printf_may_become(opt):
    f = printing(
        r'printf("a"); printf("b\n"); printf("%s\n", "c"); printf("%d %.1f", 1, 2.5);', opt=opt
    )
    assert printed(f) == "ab\nc\n1 2.5"


def test_puts_and_the_bytes_of_one_character():
    f = jitrun.jit(r"""
        extern "C" int puts(const char*), putchar(int);
        void f() { puts("a"); for (char c : "é") if (c) putchar(c); putchar(0xc3); }""")
    assert printed(f) == "a\né\N{REPLACEMENT CHARACTER}"


def test_a_long_text_and_the_count():
    f = jitrun.jit('int f() { return printf("%5000d", 7); }')
    assert printed(lambda: print(f())) == f"{7:5000}5000\n"


def test_in_order_with_python_and_from_the_disk_cache(run_script):
    script = r"""
        import jitrun
        f = jitrun.jit('void f(int k) { printf("%d\\n", k); }')
        for k in range(0, 2000, 2):
            print(k)
            f(k + 1)"""
    for _ in range(2):
        assert run_script(script).split() == [str(k) for k in range(2000)]


def test_threads_do_not_tear_a_line():
    f = printing(
        r'for (auto i : prange(5000)) printf("%ld and %ld\n", i, -i);', target="parallel", threads=4
    )
    assert sorted(printed(f).splitlines()) == sorted(f"{i} and {-i}" for i in range(5000))


@pytest.mark.parametrize("target_name", ["cpu", "parallel"])
@pytest.mark.parametrize("barrier", ["", "__syncthreads();"])
def test_global_kernels(target_name, barrier):
    body = rf'{barrier} printf("%d.%d\n", blockIdx.x, threadIdx.x); {barrier}'
    kernel = jitrun.jit(
        f"__global__ void k() {{ {body} }}",
        target=target_name,
    )
    lines = printed(kernel[20, 3]).split()
    assert sorted(lines) == sorted(f"{b}.{t}" for b in range(20) for t in range(3))


def test_text_comes_while_the_kernel_runs():
    f = printing(r'printf("waiting\n"); while (atomicAdd(flag, 0) == 0) {}', "int* flag")
    flag = np.zeros(1, "i4")

    class Answering:
        write = staticmethod(lambda text: flag.fill(1))

    with contextlib.redirect_stdout(Answering()):
        f(flag)


def test_text_before_a_failure_is_kept(capsys):
    kernel = jitrun.jit('__global__ void k() { __syncthreads(); printf("so far"); assert(false); }')
    with pytest.raises(jitrun.KernelError):
        kernel[1, 1]()
    assert capsys.readouterr().out == "so far"


def test_a_closed_stdout_raises_and_a_missing_one_does_not():
    f = printing('printf("text");')
    closed = io.StringIO()
    closed.close()
    with contextlib.redirect_stdout(closed), pytest.raises(ValueError, match="closed file"):
        f()
    with contextlib.redirect_stdout(None):
        f()
    assert printed(f) == "text"


def test_repr():
    f = printing(r'for (double x : a) printf("%R\n", x);', "ndarray<const double> a")
    random = np.random.default_rng(0)
    edges = [0.0, -0.0, 1, 0.1, 1e-4, 1e15, 1e16, 1e22, 2**53, 5e-324, np.inf, -np.inf, -np.nan]
    scaled = random.normal(size=5000) * 10.0 ** random.integers(-6, 19, 5000)
    a = np.concatenate([edges, np.nextafter(edges, 0), scaled, np.frombuffer(random.bytes(8000))])
    assert printed(f, a).split() == [repr(x) for x in a.tolist()]


def test_repr_among_other_conversions():
    f = printing(
        'printf("%*d|%R|%%R|%s|%.*f|%lu|%c|%Lg|%R", 3, 1, 2., "s", 1, .25, ~0UL, 65, 3.L, .1);'
    )
    assert printed(f) == f"  1|2.0|%R|s|0.2|{2**64 - 1}|A|3|0.1"


def test_a_printing_daemon_does_not_spoil_the_exit(run_script):
    run_script("""
        import io, sys, threading, time, jitrun
        f = jitrun.jit('void f() { for (auto i : prange(1L << 40)) printf("."); }', parallel=True)
        f.compile()
        sys.stdout = io.StringIO()
        threading.Thread(target=f, daemon=True).start()
        time.sleep(0.05)""")
