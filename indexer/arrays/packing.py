"""Python values as byte arrays, and as short fingerprints."""

import hashlib
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value")


def packed(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray(msgspec.json.encode(value)), np.uint8)


def unpacked(array: NDArray[np.uint8], shape: type[Value]) -> Value:
    return msgspec.json.decode(array.data, type=shape)


def fingerprint_of(*described: object) -> str:
    """A short name for all that decides a result."""
    return hashlib.sha256(msgspec.json.encode(described)).hexdigest()[:16]
