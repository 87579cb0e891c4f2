"""PNG pictures as values of the command. They are made here, by the format's specification."""

import struct
import zlib

import numpy as np
import pytest

from command import Project, assert_same

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
# The first row, the first column and the two steps of each of an interlaced picture's passes.
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7 += [(1, 0, 2, 1)]

KERNELS = """
    [[jit]] void any(auto a) {}
    [[jit]] void grey(ndarray<float, 2> a) {}
    [[jit]] void colour(ndarray<uint8_t, 3> a) {}
    [[jit]] int fourth(const int* a) { return a[3]; }"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, KERNELS)


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def packed(row, depth):
    if depth >= 8:
        return row.astype(f">u{depth // 8}").tobytes()
    return np.packbits(np.unpackbits(row.astype(np.uint8)[:, None], axis=1)[:, -depth:]).tobytes()


def png(samples, colour=GREY, depth=8, extra=b"", interlaced=False, size=None):
    samples = np.asarray(samples)
    parts = [samples[y::dy, x::dx] for y, x, dy, dx in ADAM7] if interlaced else [samples]
    rows = b"".join(b"\0" + packed(row, depth) for part in parts if part.size for row in part)
    height, width = size or samples.shape[:2]
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced)
    body = extra + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + body


def read(project, contents, entry="any", suffix=""):
    (project / "a.png").write_bytes(contents)
    return project.array(f"--entry {entry} a=a.png{suffix}", "a")


def random_levels(shape, depth=8):
    dtype = np.uint16 if depth == 16 else np.uint8
    return np.random.default_rng(depth).integers(0, 1 << depth, shape, dtype)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize(
    ("colour", "channels"), [(GREY, ()), (GREY_ALPHA, (2,)), (RGB, (3,)), (RGBA, (4,))]
)
def test_a_template_gets_the_levels(project, colour, channels, depth, interlaced):
    levels = random_levels((9, 11, *channels), depth)
    assert_same(read(project, png(levels, colour, depth, interlaced=interlaced)), levels)


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_few_bits_are_widened_to_eight(project, depth):
    levels = random_levels((3, 13), depth)
    assert_same(read(project, png(levels, GREY, depth)), levels * (255 // (2**depth - 1)))


@pytest.mark.parametrize("depth", [2, 8])
def test_a_palette_gives_its_colours(project, depth):
    colours, indices = random_levels((4, 3)), random_levels((5, 7), 2)
    palette = chunk(b"PLTE", colours.tobytes())
    assert_same(read(project, png(indices, PALETTE, depth, palette)), colours[indices])

    with_alpha = np.column_stack([colours, np.uint8([0, 128, 255, 255])])
    palette += chunk(b"tRNS", bytes([0, 128]))
    assert_same(read(project, png(indices, PALETTE, depth, palette)), with_alpha[indices])


@pytest.mark.parametrize(
    "extra",
    [
        chunk(b"gAMA", struct.pack(">I", 100_000)),
        chunk(b"iCCP", b"broken\0\0" + zlib.compress(b"no profile")),
        chunk(b"tRNS", struct.pack(">H", 7)),
    ],
    ids=["gamma", "profile", "transparent level"],
)
def test_other_chunks_change_no_level(project, extra):
    assert_same(read(project, png([[7, 100]], extra=extra)), np.uint8([[7, 100]]))


def test_the_parameter_or_a_suffix_sets_the_type(project):
    narrow, wide = png([[0, 51], [255, 9]]), png([[0, 13107, 65535]], depth=16)
    assert_same(read(project, narrow, "grey"), np.float32([[0, 0.2], [1, 9 / 255]]))
    assert project.run("--entry fourth a=a.png")["return"] == 9
    assert_same(read(project, narrow, "colour"), np.uint8([[[0], [51]], [[255], [9]]]))
    assert_same(read(project, narrow, suffix=":bool"), np.array([[False, True], [True, True]]))
    assert_same(read(project, wide, suffix=":float64"), np.array([[0, 0.2, 1]]))
    assert_same(read(project, wide, suffix=":int32"), np.int32([[0, 13107, 65535]]))
    assert "up to 65535, which uint8 cannot hold" in project.refusal("--entry colour a=a.png")


@pytest.mark.parametrize("shape", [(4, 5), (4, 5, 2), (4, 5, 3), (4, 5, 4)])
def test_it_reads_what_it_saved(project, shape):
    levels = random_levels(shape)
    np.save(project / "levels.npy", levels)
    project.run("--entry any a=levels.npy --save a=a.png")
    assert_same(project.array("--entry any a=a.png", "a"), levels)
    project.run("--entry any a=a.png:float32 --save a=b.PNG --expect a=a.png")
    assert_same(project.array("--entry any a=b.PNG", "a"), levels)


def test_a_saved_picture_is_within_half_a_level(project):
    project.run("--entry grey a=rand:8x8 --save a=a.png")
    project.run("--entry grey a=rand:8x8 --expect a=a.png --atol 0.002")
    project.jitrun("run k.cpp --entry grey a=rand:8x8 --seed 1 --expect a=a.png --atol 0.002", 5)
    line = "--entry grey a=rand:8x8 --expect a=a.png --save a=a.png"
    assert "would overwrite" in project.refusal(line)


@pytest.mark.parametrize(
    ("values", "black", "white", "levels"),
    [
        ([-10.0, 0, 40], -10, 40, [0, 51, 255]),
        ([0.2, 0.4], 0, 1, [51, 102]),
        ([3, 1003], 3, 1003, [0, 255]),
        ([5.0, 5.0], 0, 5, [255, 255]),
        ([-5.0, -5.0], -5, 0, [0, 0]),
    ],
)
def test_saving_says_how_it_rescales(project, values, black, white, levels):
    np.save(project / "a.npy", [values])
    _, err = project.jitrun("run k.cpp --entry any a=a.npy --save a=a.png --save a=b.npy")
    assert err.count("\n") == 1
    assert "a.png" in err
    assert f"rescaled to 8 bits, with {black} as black and {white} as white" in err
    assert_same(project.array("--entry any a=a.png", "a"), np.uint8([levels]))


def test_saving_bytes_says_nothing(project):
    assert project.jitrun("run k.cpp --entry any a=arange:4x4:uint8 --save a=a.png")[1] == ""


WHOLE = png(random_levels((20, 20)))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "not a PNG picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0", "not a PNG picture"),
        (WHOLE[:20], "truncated"),
        (WHOLE[:200], "truncated"),
        (WHOLE[:-4], "truncated"),
        (WHOLE[:100] + bytes([WHOLE[100] ^ 1]) + WHOLE[101:], "damaged"),
        (png([[1]], size=(2, 1)), "damaged"),
        (png([[1]], size=(0, 0)), "damaged"),
        (png([[1]], size=(20_000, 20_000)), "damaged"),
        (png([[1]], PALETTE), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_bad_picture_is_refused(project, contents, cause):
    (project / "a.png").write_bytes(contents)
    err = project.refusal("--entry any a=a.png")
    assert err.startswith("jitrun: cannot read a.png: ")
    assert cause in err


def test_a_picture_that_does_not_suit(project):
    (project / "a.png").write_bytes(png(random_levels((2, 5, 3)), RGB))
    assert "float32[2, 5, 3]" in project.refusal("--entry grey a=a.png")
    assert "no named columns" in project.refusal("--entry any a=a.png:red")
