"""JSON-RPC 2.0: bytes to messages and back."""

from __future__ import annotations

import json
from typing import Any, NoReturn

from ontology import limits
from ontology.shapes import Json

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class RpcError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.error = {"code": code, "message": message, **({"data": data} if data else {})}


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_decode = json.JSONDecoder(parse_constant=_refuse).decode
# ASCII is UTF-8 in every code page, and leaves no character that a client could take for a line end.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def decode(data: bytes) -> Any:
    if len(data) > limits.MESSAGE_BYTES:
        raise RpcError(INVALID_REQUEST, f"The message is over the limit of {limits.MESSAGE_BYTES >> 20} MB")
    try:
        return _decode(data.decode().lstrip("\ufeff"))  # PowerShell puts a BOM before what it pipes
    except UnicodeDecodeError as error:
        raise RpcError(PARSE_ERROR, f"The message is not UTF-8, at byte {error.start}") from None
    except ValueError as error:
        raise RpcError(PARSE_ERROR, f"The message is not JSON: {str(error)[:200]}") from None
    except RecursionError:
        raise RpcError(PARSE_ERROR, "The message is nested too deeply") from None


def encode(message: Any) -> bytes:
    return _encode(message).encode()


def id_of(message: Any) -> str | int | None:
    """The id, where there is one that can be answered."""
    found = message.get("id") if isinstance(message, dict) else None
    if isinstance(found, float) and found.is_integer():
        return int(found)
    return found if type(found) in (str, int) else None


def parts(message: Any) -> tuple[Any, Json]:
    """The method and params of a message that has not been checked."""
    fields = message if isinstance(message, dict) else {}
    params = fields.get("params")
    return fields.get("method"), params if isinstance(params, dict) else {}


def is_response(message: Any) -> bool:
    return (
        isinstance(message, dict) and "method" not in message and ("result" in message or "error" in message)
    )


def check(message: Any) -> None:
    if not isinstance(message, dict):
        raise RpcError(INVALID_REQUEST, "A message must be a JSON object")
    if message.get("jsonrpc") != "2.0":
        raise RpcError(INVALID_REQUEST, 'A message must have "jsonrpc": "2.0"')
    if not isinstance(message.get("method"), str):
        raise RpcError(INVALID_REQUEST, "A request must have a method, as a string")
    if "id" in message and id_of(message) is None:
        raise RpcError(INVALID_REQUEST, "An id must be a string or a whole number")


def notification(method: str, params: Json | None = None) -> Json:
    return {"jsonrpc": "2.0", "method": method, **({"params": params} if params else {})}
