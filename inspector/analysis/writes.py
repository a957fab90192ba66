"""Tells a request that may write from one that is known only to read."""

from collections.abc import Sequence
from urllib.parse import parse_qs

from inspector.model.calls import SOCKET_METHOD, Request
from inspector.model.urls import matches_glob, url_parts
from inspector.model.values import Json

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# With any other key it may be a persisted operation, or a saved search that only looks like GraphQL.
_GRAPHQL_KEYS = {"query", "operationName", "variables", "extensions"}
# Some servers prefer an operation that the address names to the one in the body.
_OPERATION_IN_ADDRESS = {"query", "extensions", "id", "documentId", "doc_id", "queryId"}
_MOST_TOKENS = 50_000


def is_write(request: Request, queries: Sequence[str] = ()) -> bool:
    """`queries` are globs over the addresses at which a POST or a socket's message only reads."""
    if request.method in _SAFE_METHODS:
        return False
    if request.method not in ("POST", SOCKET_METHOD):
        return True
    return not (any(matches_glob(request.url, glob) for glob in queries) or _is_graphql_query(request))


def _is_graphql_query(request: Request) -> bool:
    body, address = request.request_body, url_parts(request.url)
    if request.method == SOCKET_METHOD:
        starts = isinstance(body, dict) and body.get("type") in ("subscribe", "start")
        return starts and _only_reads(body.get("payload"), [])
    parameters = parse_qs(address.query)
    if parameters.keys() & _OPERATION_IN_ADDRESS:
        return False
    if isinstance(body, str) and "graphql" in address.path.lower():
        body = {"query": body}
    batch = body if isinstance(body, list) and body else [body]
    return all(_only_reads(each, parameters.get("operationName", [])) for each in batch)


def _only_reads(operation: Json, names_in_address: list[str]) -> bool:
    if not (isinstance(operation, dict) and operation.keys() <= _GRAPHQL_KEYS):
        return False
    text, name = operation.get("query"), operation.get("operationName")
    defined = _operations_in(text) if isinstance(text, str) and "{" in text else []
    chosen = [kind for called, kind in defined if not name or called in (name, *names_in_address)]
    return set(chosen) == {"query"}


def _operations_in(text: str) -> list[tuple[str | None, str]]:
    """Returns each operation's name and kind, and none for text that is not GraphQL."""
    # The parser is slow to import, and most sites have no use for it.
    from graphql import GraphQLError, OperationDefinitionNode, parse

    try:
        document = parse(text, no_location=True, max_tokens=_MOST_TOKENS)
    except (GraphQLError, RecursionError):
        return []
    return [
        (each.name.value if each.name else None, each.operation.value)
        for each in document.definitions
        if isinstance(each, OperationDefinitionNode)
    ]
