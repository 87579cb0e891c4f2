"""Runs the examples in the README and the manual, page by page, each in a folder of its own.

A fenced block's language, and the words after it, say what it is:

    cpp           Kernel source, which `jitrun check` accepts. If its first line is `// NAME.cu`, it
                  is saved for later blocks.
    cpp error     Kernel source that is refused.
    cpp host      Statements of a host program. They see the page's earlier ones, and the text of
                  its latest kernel as `source`. With a `main`, it is a whole program.
    c             A whole C99 program.
    sh, console   Commands. Those of `jitrun` and `build/bin/` are run, unless they are a synopsis.
                  One that is meant to fail ends with `# exits STATUS`.
    python        A page's blocks run in one process.
    ... gpu       Without a GPU, it is only compiled, as are the host blocks after it.
    ... fragment  Not checked.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import jitrun

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(jitrun.__file__).absolute().parents[2]
if not (BUILD / "bin" / "jitrun").exists():  # The module was built alone.
    BUILD = ROOT / "build"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)
TARGET_ERROR = 4


@dataclass
class Block:
    page: Path
    line: int
    words: list[str]
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def is_program(self):
        return "int main(" in self.text and "jitrun/jitrun.hpp" in self.text

    @property
    def is_host(self):
        return "cpp" in self.words and ("host" in self.words or self.is_program)

    @property
    def is_kernel(self):
        return "cpp" in self.words and not self.is_host

    @property
    def can_run(self):
        return "gpu" not in self.words or jitrun.available("cuda")


def blocks_of(page):
    text = page.read_text()
    for fence in FENCE.finditer(text):
        indent, words, body = fence[1], fence[2].split(), fence[3]
        if "fragment" not in words:
            body = re.sub(f"(?m)^{indent}", "", body)
            yield Block(page, text.count("\n", 0, fence.start()) + 2, words, body)


def run(command, folder):
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )


def host_function(page, name):
    """Each block opens a scope within the last one's, so it may use or redeclare its names."""
    body = []
    for block in blocks_of(page):
        if block.is_kernel:
            body.append(f'{{ const std::string source = R"page({block.text})page";')
        elif block.is_host:
            text = f'\n#line {block.line} "{page.name}"\n' + re.sub(
                "(?m)^#include.*", "", block.text
            )
            if block.is_program:
                text = text.replace("int main()", "auto program = []") + "; program();"
            # Later blocks may need a skipped one's names, so the page's run ends there.
            body.append("{" + ("" if block.can_run else "return;") + text)
    return f"void {name}() {{\n" + "\n".join(body) + "}" * (len(body) + 1)


def symbol(page):
    return "page_" + page.stem.replace("-", "_")


@pytest.fixture(scope="module")
def host_program(tmp_path_factory):
    """All the pages' host code, compiled together. Its argument says whose to run."""
    folder = tmp_path_factory.mktemp("host")
    headers = ["algorithm", "cassert", "chrono", "cmath", "cstdio", "iostream", "numeric", "thread"]
    lines = [f"#include <{name}>" for name in ["jitrun/jitrun.hpp", *headers]]
    lines += ["using namespace jitrun;", *(host_function(page, symbol(page)) for page in PAGES)]
    lines += ["int main(int, char** argv) {", "const std::string page = argv[1];"]
    lines += [f'if (page == "{page.name}") {symbol(page)}();' for page in PAGES]
    (folder / "manual.cpp").write_text("\n".join([*lines, "}"]))
    flags = [f"-I{ROOT}/runtime/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-ljitrun"]
    done = run(["c++", "-std=c++20", "manual.cpp", "-o", "manual", *flags], folder)
    assert done.returncode == 0, done.stdout
    return folder / "manual"


def run_c_program(block, folder):
    (folder / "page.c").write_text(block.text)
    flags = [f"-I{ROOT}/runtime/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-ljitrun"]
    for command in (["cc", "-std=c99", "-pedantic-errors", "page.c", *flags], ["./a.out"]):
        done = run(command, folder)
        assert done.returncode == 0, f"{block}\n{done.stdout}"


def check_kernel(block, folder):
    named = re.match(r"// ([\w-]+\.(cu|cpp|h))\b", block.text)
    name = named[1] if named else "example.cpp"
    (folder / name).write_text(block.text)
    if name.endswith(".h"):
        return
    command = ["jitrun", "check", name]
    if "gpu" in block.words or re.search(r'\btarget="cuda"', block.text):
        command += ["--target", "cuda", "-o", "arch=sm_90"]
    done = run(command, folder)
    expected = (2, 3) if "error" in block.words else (0,)
    assert done.returncode in expected or lacks_cuda(done), f"{block}\n{done.stdout}"


def lacks_cuda(done):
    return done.returncode == TARGET_ERROR and not jitrun.available("cuda")


def run_commands(block, folder):
    for line in block.text.replace("\\\n", " ").splitlines():
        if "console" in block.words and not line.startswith("$ "):
            continue
        command = line.removeprefix("$ ")
        is_ours = re.match(r"(\w+=\S+ )*(jitrun |build/bin/)", command)
        if not is_ours or re.search(r"\bFILE\b| \[|\.\.\.", command.partition(" #")[0]):
            continue
        status = re.search(r"# exits (\d+)", command)
        done = run(["bash", "-o", "pipefail", "-c", command], folder)
        expected = int(status[1]) if status else 0
        assert done.returncode == expected or lacks_cuda(done), f"{block}: {command}\n{done.stdout}"


def run_python(blocks, folder):
    # Blank lines keep each statement at its line of the page.
    lines = []
    for block in blocks:
        compile(block.text, str(block), "exec")
        if block.can_run:
            lines += [""] * (block.line - 1 - len(lines)) + block.text.splitlines()
    (folder / "page.py").write_text("\n".join(lines))
    done = run([sys.executable, "page.py"], folder)
    if re.search(r"No module named '(torch|cupy)'", done.stdout):
        pytest.skip("the rest of the page needs PyTorch and CuPy")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_work(page, tmp_path, request):
    for folder in ("samples", "bench"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    (tmp_path / "build").symlink_to(BUILD)
    blocks = list(blocks_of(page))
    for block in blocks:
        if block.is_kernel:
            check_kernel(block, tmp_path)
        elif "c" in block.words:
            run_c_program(block, tmp_path)
        elif {"sh", "console"} & set(block.words):
            run_commands(block, tmp_path)
    if any(block.is_host for block in blocks):
        done = run([request.getfixturevalue("host_program"), page.name], tmp_path)
        assert done.returncode == 0, done.stdout
    if python := [block for block in blocks if "python" in block.words]:
        run_python(python, tmp_path)


def test_the_examples_for_a_gpu_were_among_them(gpu):
    """Without one the test above leaves them out, and this skip says so."""


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub("`[^`]*`", "", FENCE.sub("", page.read_text()))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            file = page.parent / path if path else page
            if not file.exists() or (anchor and anchor not in anchors_of(file)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
