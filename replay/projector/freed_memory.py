"""Give freed memory back to the system. It changes no setting of the host program.

glibc keeps what each thread has freed for that thread alone, so after a backlog the threads of
the models and the stores would together hold about 100 MB that nothing else can use.
"""

import ctypes
import platform

_GLIBC = platform.libc_ver()[0] == "glibc"


def give_back() -> None:
    if _GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
