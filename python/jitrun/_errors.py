"""The library's exceptions. Some are also the built-in ones that Numba and NumPy raise."""


class Error(Exception):
    """The base of jitrun's exceptions."""

    def __str__(self) -> str:
        # KeyError would show the message's repr, and Exception all of CompileError's arguments.
        return str(self.args[0]) if self.args else ""


class OptionError(Error, KeyError):
    """An option is unknown, has a bad value, or cannot take effect on the target."""


class ArgumentError(Error, TypeError, ValueError):
    """An argument does not suit its parameter. Nothing has run."""


class CompileError(Error):
    """The source does not compile. `line` and `column` count from 1, and are 0 for no one place."""

    def __init__(self, message: str, file: str, line: int, column: int) -> None:
        super().__init__(message, file, line, column)
        self.file = file
        self.line = line
        self.column = column


class TargetError(Error):
    """The target cannot run here. The message gives the cause and the remedy."""


class KernelError(Error):
    """The kernel failed while it ran. Its writable arrays hold unspecified values."""


class Cancelled(Error):  # noqa: N818 - the library's name
    """A stop request ended the call. Its writable arrays hold unspecified values."""


class CompileWarning(UserWarning):
    """A warning from the compiler, such as for a loop that stays serial."""


# Tracebacks then show the names that users write.
for _type in (Error, *Error.__subclasses__(), CompileWarning):
    _type.__module__ = "jitrun"
