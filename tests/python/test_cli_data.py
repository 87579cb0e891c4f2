"""The files that the command reads and writes, with NumPy as the reference."""

import io
import resource
import string
import struct
import subprocess
import zlib

import numpy as np
import pytest

from command import PROGRAM, Project, assert_same

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]

# They change nothing, so the report shows what was read.
KERNELS = """
    [[jit]] void any(auto a) {}
    [[jit]] void column(ndarray<double> a) {}
    [[jit]] void counts(ndarray<int> a) {}
    [[jit]] void table(ndarray<double, 2> a) {}
    [[jit]] double corner(ndarray<const double, 3> a) { return a(1, 0, 2); }
    [[jit]] double second(const double* a) { return a[1]; }
    [[jit]] double number(double a) { return a; }"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("data"), KERNELS)


def sample(dtype):
    """Two rows of three, with the ends of the type's range among them."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([[True, False, True], [False, False, True]])
    if dtype.kind in "iu":
        return np.array([[np.iinfo(dtype).min, 1, 2], [3, 100, np.iinfo(dtype).max]], dtype)
    limits = np.finfo(dtype)
    real = np.array([[limits.min, 0.1, -2.5], [1 / 3, limits.smallest_subnormal, limits.max]])
    return (real + 1j * real[::-1] if dtype.kind == "c" else real).astype(dtype)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_header(shape, descr="<f8"):
    file = io.BytesIO()
    fields = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, fields)
    return file.getvalue()


def read(project, entry, contents, name="t.csv", suffix=""):
    (project / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return project.array(f"--entry {entry} 'a={name}{suffix}'", "a")


# .npy


@pytest.mark.parametrize("dtype", TYPES)
def test_npy_of_every_type_byte_order_and_layout(project, dtype):
    expected = sample(dtype)
    for order, layout in ["<C", ">C", "<F", ">F"]:
        stored = expected.astype(expected.dtype.newbyteorder(order), order=layout)
        (project / "a.npy").write_bytes(npy(stored))
        assert_same(project.array("--entry any a=a.npy --save a=b.npy", "a"), expected)
        assert_same(np.load(project / "b.npy"), expected)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("order", ["", "<", ">", "=", "|"])
def test_npy_types_are_spelled_as_numpy_spells_them(project, order):
    sized = [f"{kind}{size}" for kind in "?biufcd" for size in (1, 2, 4, 8, 16)]
    odd = ["", "f08", "f+8", "f 8", "f8 ", "f-8", "()f8", "() d", "()", "f8,", "Float64"]
    for code in [*np.sctypeDict, *string.ascii_letters, "?", *sized, *odd]:
        (project / "a.npy").write_bytes(npy_header((2,), order + code) + bytes(range(1, 65)))
        try:
            is_taken = np.dtype(order + code).name in TYPES
        except (TypeError, ValueError):
            is_taken = False
        if is_taken:
            expected = np.load(project / "a.npy")
            assert_same(
                project.array("--entry any a=a.npy", "a"), expected.astype(expected.dtype.name)
            )
        else:
            assert "cannot read a.npy" in project.refusal("--entry any a=a.npy"), code


def test_npy_header_from_python_2_or_another_writer(project):
    header = b"{u'descr':\tu'<d', u'fortran_order':\nFalse, u'shape': (2L,)}\n"
    contents = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack("<2d", 1, 2)
    assert_same(read(project, "any", contents, "a.npy"), np.array([1.0, 2]))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_versions(project, version):
    expected = sample("float64")
    assert_same(read(project, "any", npy(expected, version), "a.npy"), expected)


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3), (1,), (2, 1, 2, 1, 2)])
def test_npy_shapes(project, shape):
    expected = np.arange(np.prod(shape), dtype=float).reshape(shape)
    np.save(project / "a.npy", expected)
    project.run("--entry any a=a.npy --save a=b.npy")
    assert_same(np.load(project / "b.npy"), expected)


def test_npy_of_no_dimensions_is_a_scalar(project):
    np.save(project / "a.npy", np.array(2.5, ">f8"))
    assert project.run("--entry number a=a.npy --save return=b.npy")["return"] == 2.5
    assert_same(np.load(project / "b.npy"), np.array(2.5))


def test_a_kernel_sees_a_fortran_array_as_numpy_does(project):
    a = np.asfortranarray(np.arange(24.0).reshape(2, 3, 4))
    np.save(project / "a.npy", a)
    assert project.run("--entry corner a=a.npy")["return"] == a[1, 0, 2]
    assert project.run("--entry second a=a.npy")["return"] == a.flat[1]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "not a .npy file"),
        (b"1,2,3\n4,5,6\n", "not a .npy file"),
        (npy(np.ones(9))[:40], "truncated within its header"),
        (npy(np.ones(9))[:-1], "float64[9] takes 72 bytes, but 71 follow"),
        (npy_header((10**12,)) + bytes(8), "takes 8000000000000 bytes, but 8 follow"),
        (npy_header((2**62, 4)), "truncated"),
        (npy_header((-1,)), "no valid 'shape'"),
        (b"\x93NUMPY\x04\x00" + npy(np.ones(1))[8:], "version is 4"),
        (npy(np.array([{}, None])), "Python objects"),
        (npy(np.zeros(2, "f4,i4")), "structured array"),
        (npy(np.array(["text"])), "'<U4' is not one that kernels take"),
        (npy(np.ones(2, np.longdouble)), "'<f16' is not one that kernels take"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_npy_is_refused_before_memory_is_taken(project, contents, cause):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (64 << 30, 64 << 30))

    (project / "a.npy").write_bytes(contents)
    complaint = project.refusal("--entry any a=a.npy", preexec_fn=limit_memory)
    assert "cannot read a.npy" in complaint
    assert cause in complaint


def test_npy_keeps_its_own_type(project):
    np.save(project / "a.npy", np.ones(3, np.float32))
    assert "'a' is float32[3]" in project.refusal("--entry column a=a.npy")
    assert "keeps its own type" in project.refusal("--entry column a=a.npy:float64")


def test_a_large_npy_is_in_memory_once(project):
    count = 12_000_001  # Enough to be read on several threads, and no whole number of pages.
    np.save(project / "large.npy", np.arange(count, dtype=">f8"))
    project.run("--entry column a=1")  # So that the measured run loads no compiler.
    line = [PROGRAM.with_name("jitrun-bench-spawn"), PROGRAM, "run", "k.cpp", "--entry", "column"]
    out = subprocess.check_output([*line, "a=large.npy"], cwd=project.folder, text=True)
    (project / "large.npy").unlink()
    assert f"sum {count * (count - 1) // 2}, [0, 1, 2, 3, ..., " in out
    assert int(out.split()[-1].rstrip("}")) < 1.5 * 8 * count


# Text

TABLE = np.array([[1.5, -2.25, 3000], [4, 0.5, 6.125]])
CLEAN = "1.5,-2.25,3000\n4,0.5,6.125\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SPELLINGS = {
    "clean": CLEAN,
    "no final newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas in quotes": '"1,5","-2,25",3000\n4,"0,5","6,125"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": "  1.5  -2.25  3000\n  4     0.5   6.125 \n",
    "comma and space": CLEAN.replace(",", ", "),
    "quotes": '"1.5","-2.25","3000"\n"4","0.5","6.125"\n',
    "exponents": "15e-1,-2.25E0,+3e3\n4.,.5,6.125\n",
    "header": "x,y,z\n" + CLEAN,
    "header over two lines": '"x,\nin m",y,"z ""2"""\n' + CLEAN,
    "title": "Results for March 2024\n" + CLEAN,
    "title and header": "Messung 3;;\n;;\nx;y;z\n" + GERMAN,
    "comments": "# x y z\n" + CLEAN + "# 2 rows\n",
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": ",,\n" + CLEAN + ",,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "pandas' row labels": ",x,y,z\n0,1.5,-2.25,3000\n1,4,0.5,6.125\n",
    "Excel's sep line": "sep=;\n" + GERMAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": ("Größe;Höhe;°C\r\n" + GERMAN).encode("cp1252"),
    "UTF-16": ("Größe\ty\tz\r\n" + CLEAN.replace(",", "\t")).encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "UTF-16, big-endian with no mark": ('"温度",y,z\n' + CLEAN).encode("utf-16-be"),
    "form feeds": CLEAN.replace("\n", "\f\n\v\n"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_gives_the_clean_files_result(project, spelling):
    assert_same(read(project, "table", SPELLINGS[spelling]), TABLE)


@pytest.mark.parametrize("name", ["t.tsv", "t.txt", "T.CSV", "März 2024.csv"])
def test_the_name_does_not_decide_the_separator(project, name):
    assert_same(read(project, "table", GERMAN, name), TABLE)


SALES = 'date,item,Unit Price\n2024-01-05,"Tea, green",1.5\n2024-01-06,Milk,nan\n'


@pytest.mark.parametrize("column", [":Unit Price", ":unit_price", ":3"])
def test_one_column_by_name_or_number(project, column):
    assert_same(read(project, "column", SALES, suffix=column), np.array([1.5, np.nan]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_text_of_any_length_and_script(project, encoding):
    assert_same(read(project, "column", "7".encode(encoding)), np.array([7.0]))
    contents = "x₁,温度🌡\n1,\u22122".encode(encoding)
    assert_same(read(project, "column", contents, suffix=":温度🌡"), np.array([-2.0]))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("1\n23".encode("utf-16")[:-1], "t.csv:2: the UTF-16 text is damaged"),
        ("1\n\ud800".encode("utf-16", "surrogatepass"), "t.csv:2: the UTF-16 text is damaged"),
        ("1\n\0\n2".encode("utf-16"), "t.csv:2: there is a zero byte"),
        (b"1\n\0\n2", "t.csv:2: there is a zero byte"),
    ],
)
def test_damaged_text_is_refused(project, contents, cause):
    (project / "t.csv").write_bytes(contents)
    assert cause in project.refusal("--entry column a=t.csv")


def test_text_takes_the_parameters_type_and_rank(project):
    assert_same(read(project, "counts", "1\n2.0\n3e2\n"), np.array([1, 2, 300], np.int32))
    assert_same(read(project, "column", "1,2,3\n"), np.array([1.0, 2, 3]))
    assert_same(read(project, "table", "1\n2\n"), np.array([[1.0], [2]]))
    assert_same(read(project, "column", "price\n1,5\n2\n"), np.array([1.5, 2]))
    assert_same(read(project, "any", CLEAN), TABLE)
    assert_same(read(project, "any", CLEAN, suffix=":float32"), TABLE.astype(np.float32))


@pytest.mark.parametrize(
    ("entry", "contents", "suffix", "line", "cause"),
    [
        ("table", "", "", 1, "holds no numbers"),
        ("table", "x,y\n", "", 1, "no row has a number"),
        ("table", "1,2\n\n3\n", "", 3, "has 1 field, but line 1 has 2"),
        ("table", "1,2,3\n4,,6\n", "", 2, "column 2 is empty"),
        ("table", "1,2\r\n3,abc\r\n", "", 2, "'abc' in column 2"),
        ("table", "1,2\n#N/A,3\n", "", 2, "'#N/A' in column 1"),
        ("table", "1,o\n2,3\n", "", 1, "'o' in column 2"),
        ("table", '1,2\n3,"4\n', "", 2, "quote is never closed"),
        ("table", "1,234\t5\n6\t7\n", "", 1, "may be decimal or may mark thousands"),
        ("table", "1.5;2\n3;4,5\n", "", 2, "Use one decimal mark"),
        ("table", "1.234,5;2\n", "", 1, "without thousands separators"),
        ("table", "x,y\n1,5,2,5\n", "", 2, "may be decimal or may separate columns"),
        ("column", "1,5\n2,25\n", "", 1, "If the commas are decimal"),
        ("column", "x\n$5\n6\n", "", 2, "'$5'"),
        ("column", "item,n\na,1\nb,2\nTotal,3\n", ":n", 4, "looks like totals"),
        ("column", "x,x\n1,2\n", ":x", 1, "several columns are named 'x'"),
        ("column", SALES, ":unit_prize", 1, "Did you mean 'Unit Price'?"),
        ("counts", "1\n2.5\n", "", 2, "not a value of type int32"),
        ("counts", "1\n3000000000\n", "", 2, "not a value of type int32"),
    ],
)
def test_doubtful_text_is_refused_with_file_line_and_cause(
    project, entry, contents, suffix, line, cause
):
    (project / "t.csv").write_bytes(contents.encode())
    complaint = project.refusal(f"--entry {entry} a=t.csv{suffix}")
    assert complaint.startswith(f"jitrun: t.csv:{line}: ")
    assert cause in complaint


@pytest.mark.parametrize("dtype", TYPES)
def test_saved_text_keeps_every_bit(project, dtype):
    expected = sample(dtype)
    np.save(project / "a.npy", np.asfortranarray(expected))
    project.run("--entry any a=a.npy --save a=b.csv --save a=b.tsv --save a=b.txt")
    for name, separator in [("b.csv", ","), ("b.tsv", "\t"), ("b.txt", " ")]:
        assert_same(np.loadtxt(project / name, dtype, delimiter=separator), expected)
    assert_same(project.array(f"--entry any a=b.csv:{dtype}", "a"), expected)


# Pictures


def decode_png(data):
    """An 8-bit picture as rows x columns x channels, by the format's specification."""
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    width, height, depth, colour = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    assert depth == 8
    channels = {0: 1, 4: 2, 2: 3, 6: 4}[colour]
    lines = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, -1)
    pixels = np.zeros((height + 1, width + 1, channels), int)  # With zeros above and to the left.
    pixels[1:, 1:] = lines[:, 1:].reshape(height, width, channels)
    for y, x, c in np.ndindex(height, width, channels):
        left, up, corner = pixels[y + 1, x, c], pixels[y, x + 1, c], pixels[y, x, c]
        near = np.array([left, up, corner])
        paeth = near[np.argmin(abs(left + up - corner - near))]
        pixels[y + 1, x + 1, c] += [0, left, up, (left + up) // 2, paeth][lines[y, 0]]
        pixels[y + 1, x + 1, c] %= 256
    return pixels[1:, 1:].astype(np.uint8)


def picture_of(project, array):
    np.save(project / "a.npy", array)
    project.run("--entry any a=a.npy --save a=a.png")
    return decode_png((project / "a.png").read_bytes())


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_keeps_bytes_as_they_are(project, channels):
    pixels = np.random.default_rng(1).integers(20, 200, (5, 7, channels), np.uint8)
    assert_same(picture_of(project, np.asfortranarray(pixels)), pixels)


def test_png_scales_other_types(project):
    assert picture_of(project, np.array([[0.2, 0.4, np.nan]])).ravel().tolist() == [51, 102, 0]
    assert picture_of(project, np.array([[-10.0, 0, 40]])).ravel().tolist() == [0, 51, 255]
