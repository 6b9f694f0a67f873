"""A show as bytes: the length of a JSON description, the description, then its arrays."""

import json
import math
import struct
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

ALIGN = 8  # a Float64Array must start at a multiple of its item size
SENT_AS = {"float32": "f4", "uint8": "u1", "bool": "u1", "int8": "i1", "int32": "i4"}


class Varying:
    values: list[Any]


def encode(show: object, frames: int) -> bytes:
    chunks: list[bytes] = []
    arrays: list[tuple[str, int, tuple[int, ...]]] = []
    seen: dict[int, dict[str, int]] = {}
    size = 0

    def array(value: np.ndarray) -> Any:
        nonlocal size
        if value.dtype.kind not in "biuf" or value.ndim == 0:
            return plain(value.tolist())
        if id(value) not in seen:
            kind = SENT_AS.get(value.dtype.name, "f8")
            chunks.append(_padded(value.astype(f"<{kind}", copy=False).tobytes(), b"\0"))
            seen[id(value)] = {"$array": len(arrays)}
            arrays.append((kind, size, value.shape))
            size += len(chunks[-1])
        return seen[id(value)]

    def varying(values: list[Any]) -> dict[str, Any]:
        if len(values) != frames:
            raise ValueError(f"a PerFrame has {len(values)} values for {frames} frames")
        keys = [v if isinstance(v, str | float) else (id(v),) for v in values]
        distinct = dict(zip(keys, values, strict=True))
        place = {key: i for i, key in enumerate(distinct)}
        return {"$values": [plain(v) for v in distinct.values()], "at": [place[k] for k in keys]}

    def plain(value: Any) -> Any:
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if isinstance(value, np.ndarray):
            return array(value)
        if isinstance(value, np.generic):
            return plain(value.item())
        if isinstance(value, Varying):
            return varying(value.values)
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if is_dataclass(value):
            parts = {f.name: plain(getattr(value, f.name)) for f in fields(value)}
            return {"kind": type(value).__name__, **parts}
        return [plain(item) for item in value]

    return prefixed({"show": plain(show), "arrays": arrays}, b"".join(chunks))


def prefixed(description: dict[str, Any], body: bytes) -> bytes:
    text = _padded(
        json.dumps(description, ensure_ascii=False, separators=(",", ":")).encode(), b" "
    )
    return struct.pack("<Q", len(text)) + text + body


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % ALIGN)
