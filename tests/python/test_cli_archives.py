"""Arrays in .npz files as values of the command, with NumPy as their writer."""

import io
import struct
import zipfile

import numpy as np
import pytest

from command import Project, assert_same

KERNELS = """
    [[jit]] void any(auto a) {}
    [[jit]] double pick(const double* a, int k) { return a[k]; }"""

SAVERS = pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
ARRAYS = {
    "x": np.arange(6.0).reshape(2, 3),
    "by columns": np.asfortranarray(np.arange(6, dtype=">i2").reshape(2, 3)),
    "Größe/a:b": np.array([1 + 2j], np.complex64),
    "int8": np.array([True, False]),
    "empty": np.zeros((0, 3), np.float32),
}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, KERNELS)


def check_all_arrays(project):
    for name, array in ARRAYS.items():
        native = array.astype(array.dtype.newbyteorder("="))
        assert_same(project.array(f"--entry any 'a=d.npz:{name}'", "a"), native)


def npz(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


def npy(array):
    return npz(np.save, arr=array)


@SAVERS
def test_each_array_is_found_by_name(project, save):
    save(project / "d.npz", **ARRAYS)
    check_all_arrays(project)


@SAVERS
def test_the_form_of_an_archive_over_two_gibibytes(project, save, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 140)  # Some members' sizes are within it.
    save(project / "d.npz", **ARRAYS)
    assert b"PK\6\6" in (project / "d.npz").read_bytes()
    check_all_arrays(project)


def test_an_archive_that_was_written_to_a_pipe(project):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    pipe = Pipe()
    np.savez_compressed(pipe, **ARRAYS)
    assert b"PK\7\x08" in pipe.getvalue()  # Sizes follow the data.
    (project / "d.npz").write_bytes(pipe.getvalue())
    check_all_arrays(project)


def test_an_archive_with_a_comment_and_other_files(project):
    np.savez(project / "d.npz", x=[1.5])
    with zipfile.ZipFile(project / "d.npz", "a") as archive:
        archive.writestr("README.txt", "not an array")
        archive.comment = b"a comment " * 1000
    assert_same(project.array("--entry any a=d.npz", "a"), np.array([1.5]))


@SAVERS
def test_large_arrays(project, save):
    noise = np.random.default_rng(0).random(300_000)
    save(project / "d.npz", noise=noise, zeros=np.zeros(3_000_000))
    project.run("--entry any a=d.npz:noise --save a=a.npy")
    assert_same(np.load(project / "a.npy"), noise)
    project.run("--entry any a=d.npz:zeros --expect a=zeros:3e6")


def test_scalars_pointers_and_expectations(project):
    np.savez(project / "d.npz", a=np.asfortranarray([[1.0, 2], [3, 4]]), k=1, right=2.0, wrong=3.0)
    project.run("--entry pick a=d.npz:a k=d.npz:k --expect return=d.npz:right")
    project.jitrun("run k.cpp --entry pick a=d.npz:a k=1 --expect return=d.npz:wrong", 5)
    assert "keeps its own type" in project.refusal("--entry any a=d.npz:a:float32")


def test_a_missing_name_lists_the_arrays(project):
    np.savez(project / "d.npz", weights=[1], bias=[2])
    assert "several arrays: bias, weights. Name one, as in d.npz:bias" in project.refusal(
        "--entry any a=d.npz"
    )
    assert "no array 'wieghts'. Did you mean 'weights'? It holds: bias, weights" in project.refusal(
        "--entry any a=d.npz:wieghts"
    )


STORED = npz(x=np.arange(100.0))
DEFLATED = npz(np.savez_compressed, x=np.arange(100.0))


def with_entry_field(archive, offset, value):
    at = archive.rindex(b"PK\1\2") + offset
    return archive[:at] + struct.pack("<I", value) + archive[at + 4 :]


def with_flipped_bit(archive, at):
    return archive[:at] + bytes([archive[at] ^ 1]) + archive[at + 1 :]


BAD_ARCHIVES = {
    "empty": (b"", "not a ZIP archive"),
    "a .npy file": (npy([1]), "not a ZIP archive"),
    "no members": (npz(), "no arrays"),
    "cut short": (STORED[:-1], "truncated"),
    "changed value": (with_flipped_bit(STORED, 500), "checksum"),
    "changed code": (with_flipped_bit(DEFLATED, 250), "damaged"),
    "changed header": (with_flipped_bit(STORED, 0), "damaged"),
    "encrypted": (with_entry_field(STORED, 8, 1), "encrypted"),
    "too little data": (with_entry_field(DEFLATED, 20, 150), "damaged"),
    "too much data": (with_entry_field(DEFLATED, 20, 1 << 30), "damaged"),
    "too large": (with_entry_field(DEFLATED, 24, 1 << 30), "damaged"),
    "a little too large": (with_entry_field(DEFLATED, 24, 1000), "damaged"),
    "long name": (with_entry_field(STORED, 28, 999), "damaged"),
    "far offset": (with_entry_field(STORED, 42, 0xFFFFFFFF), "damaged"),
    "bzip2": (zipped({"x.npy": npy([1])}, zipfile.ZIP_BZIP2), "method 12"),
    "short member": (zipped({"x.npy": npy([1, 2])[:-1]}), "d.npz:x: it is truncated"),
    "objects": (npz(x=np.array([{}])), "d.npz:x: it holds Python objects"),
}


@pytest.mark.parametrize("case", BAD_ARCHIVES)
def test_a_bad_archive_is_refused(project, case):
    contents, cause = BAD_ARCHIVES[case]
    (project / "d.npz").write_bytes(contents)
    err = project.refusal("--entry any a=d.npz:x")
    assert err.startswith("jitrun: cannot read d.npz")
    assert cause in err
