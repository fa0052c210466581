"""An on-disk cache of machine code, in which any I/O failure only causes a recompile.

numba's cache does not verify what it reads, and numbers its files through an index that two
processes can write concurrently. Either can make it execute the wrong bytes. It also probes its
directory with tempfile, which on Windows retries almost indefinitely if writing is denied.
"""

import hashlib
import pickle
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

CHECKSUM_BYTES = hashlib.sha256().digest_size


class CompileCache(NullCache):  # type: ignore[misc]
    """The cache of one function: a file for each signature and CPU, prefixed by its checksum.

    It reads from all of `directories`, and writes to the first.
    """

    def __init__(self, directories: Sequence[Path], name: str) -> None:
        self._directories = directories
        self._name = name

    def _get_file_name(self, signature: Any, codegen: Any) -> str:
        system, *processor = codegen.magic_tuple()
        system = system.rstrip("0123456789.")  # on macOS it ends in the OS version
        digest = hashlib.sha256(repr((signature, system, processor)).encode()).hexdigest()
        return f"{self._name}-{digest[:16]}.nbc"

    def has_code(self) -> bool:
        with suppress(OSError):
            return any(
                any(directory.glob(f"{self._name}-*.nbc")) for directory in self._directories
            )
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba's cache loads the whole compiler, which is slow
        for directory in self._directories:
            with suppress(OSError):
                content = (
                    directory / self._get_file_name(signature, context.codegen())
                ).read_bytes()
                checksum, payload = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
                if hashlib.sha256(payload).digest() == checksum:
                    stored_signature, code = pickle.loads(payload)
                    if stored_signature == signature:
                        return CompileResult._rebuild(context, *code)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses valid only in this process
            return
        payload = dumps((signature, result._reduce()))
        path = self._directories[0] / self._get_file_name(signature, result.codegen)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(hashlib.sha256(payload).digest() + payload)
        except OSError:
            with suppress(OSError):
                path.unlink()
