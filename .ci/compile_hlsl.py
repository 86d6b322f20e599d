"""Compiles HLSL files through DXC's library: compile_hlsl.py LIBRARY FILE…

A file's name is its profile, its entry point and a hash, with dashes between. The exit status is 1 if any fails.
"""

import ctypes
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

COMPILER_CLASS = "73e22d93-e6ce-47f3-b5bf-f0664f39c1b0"
COMPILER_INTERFACE = "228b4687-5a6a-4730-900c-9702b2203f54"
RESULT_INTERFACE = "58346cda-dde7-4497-9461-6f87af5e0659"
UTF_8 = 65001
# Methods by their place in a table of virtual functions, after those of IUnknown and its two destructors.
COMPILE, GET_STATUS, GET_ERRORS, GET_POINTER, GET_SIZE = 5, 5, 7, 5, 6


class Source(ctypes.Structure):
    _fields_ = (("text", ctypes.c_char_p), ("size", ctypes.c_size_t), ("encoding", ctypes.c_uint))


def guid(text: str) -> Any:
    return ctypes.create_string_buffer(uuid.UUID(text).bytes_le, 16)


def call(this: ctypes.c_void_p, method: int, returns: Any, *arguments: Any) -> Any:
    table = ctypes.cast(this, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
    return ctypes.CFUNCTYPE(returns, *[ctypes.c_void_p] * (1 + len(arguments)))(table[method])(this, *arguments)


def errors_in(library: ctypes.CDLL, path: Path) -> str | None:
    profile, entry_point, _ = path.stem.split("-")
    words = ["-T", profile, "-E", entry_point, "-HV", "2018", "-no-warnings", "-Ges", path.name]
    text = path.read_bytes()
    compiler, result, messages, status = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int()
    if library.DxcCreateInstance(guid(COMPILER_CLASS), guid(COMPILER_INTERFACE), ctypes.byref(compiler)) != 0:
        return "DXC would not start"
    source, arguments = Source(text, len(text), UTF_8), (ctypes.c_wchar_p * len(words))(*words)
    job = (ctypes.byref(source), arguments, len(words), None, guid(RESULT_INTERFACE), ctypes.byref(result))
    if call(compiler, COMPILE, ctypes.c_int, *job) != 0:
        return f"{path.name}: DXC gave no result"
    call(result, GET_STATUS, ctypes.c_int, ctypes.byref(status))
    if status.value == 0:
        return None
    call(result, GET_ERRORS, ctypes.c_int, ctypes.byref(messages))
    said = ctypes.string_at(call(messages, GET_POINTER, ctypes.c_void_p), call(messages, GET_SIZE, ctypes.c_size_t))
    return f"{path.name}: {said.decode()}"


def main() -> int:
    library, paths = ctypes.CDLL(sys.argv[1]), [Path(name) for name in sys.argv[2:]]
    with ThreadPoolExecutor() as pool:
        failures = [errors for errors in pool.map(lambda path: errors_in(library, path), paths) if errors]
    print(*failures, f"DXC compiled {len(paths) - len(failures)} of {len(paths)} shaders.", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
