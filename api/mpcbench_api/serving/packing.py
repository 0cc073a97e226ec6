"""Answers of many megabytes, compressed piece by piece as they are written."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated

from fastapi import Depends, Request, Response
from isal import isal_zlib

_GZIP = 16 + isal_zlib.MAX_WBITS


def _pack(pieces: Iterable[str], *, compress: bool) -> Response:
    if not compress:
        return Response(b"".join(map(str.encode, pieces)), media_type="application/json")
    # ISA-L takes a seventh of zlib's time, and the whole text is never in memory.
    compressor = isal_zlib.compressobj(wbits=_GZIP)
    packed = [compressor.compress(piece.encode()) for piece in pieces]
    headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return Response(b"".join([*packed, compressor.flush()]), 200, headers, "application/json")


async def _packer(request: Request) -> Callable[[Iterable[str]], Response]:
    return partial(_pack, compress="gzip" in request.headers.get("Accept-Encoding", ""))


Packer = Annotated[Callable[[Iterable[str]], Response], Depends(_packer)]
