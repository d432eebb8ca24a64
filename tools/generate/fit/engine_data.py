"""Packs the published parameters of Sobol's sequence and of MTGP32 for the library.

They are read from Debian's python3-scipy and librocrand-dev. The README beside the files that this
writes gives the formats.
"""

import re
import struct
from pathlib import Path

import numpy as np

DATA = Path(__file__).resolve().parents[3] / "distributions/engines/data"
JOE_KUO = Path("/usr/lib/python3/dist-packages/scipy/stats/_sobol_direction_numbers.npz")
MTGP32 = Path("/usr/include/rocrand/rocrand_mtgp32_11213.h")


def pack_joe_kuo() -> bytes:
    bits: list[int] = []

    def put(value: int, count: int) -> None:
        bits.extend((value >> k) & 1 for k in range(count))

    archive = np.load(JOE_KUO)
    for polynomial, numbers in zip(
        archive["poly"].tolist(), archive["vinit"].tolist(), strict=True
    ):
        degree = polynomial.bit_length() - 1
        put(degree, 5)
        put(polynomial >> 1, degree - 1)
        for k in range(degree):
            put(numbers[k] >> 1, k)
    return bytes(np.packbits(bits, bitorder="little"))


def pack_mtgp32() -> bytes:
    packed = b""
    for entry in re.split(r"/\* No\.\d+ [^*]*\*/", MTGP32.read_text())[1:]:
        shifts = [int(n) for n in re.findall(r"\b\d+\b", entry)[1:4]]
        words = [int(n, 16) for n in re.findall(r"UINT32_C\((0x\w+)\)", entry)]
        rows = [words[table + bit] for table in (0, 16) for bit in (1, 2, 4, 8)]
        packed += struct.pack("<11I", *shifts, *rows)
    return packed


if __name__ == "__main__":
    (DATA / "joe_kuo.bin").write_bytes(pack_joe_kuo())
    (DATA / "mtgp32.bin").write_bytes(pack_mtgp32())
