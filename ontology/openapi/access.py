"""The base URL and the auth settings that a spec implies, as lines to paste into `.env`."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, Iterator

from ontology.calling.operation import HOLE
from ontology.openapi.spec import Spec, line, mapping, sequence


def settings_of(spec: Spec) -> list[str]:
    """The scheme that most operations ask for is set out; any others follow as comments."""
    url = _base_url(spec)
    schemes = _schemes(spec)
    queried = [each for each in schemes[:1] if each.get("type") == "apiKey" and each.get("in") == "query"]
    key = f"?{line(queried[0].get('name'))}=<key>" if queried else ""
    rows = [f"KNOWLEDGE_BASE_URL={url}{key}"]
    if "<host>" in url:
        rows.insert(0, "# The spec names no host: put in the one that serves it.")
    if not schemes:
        return [*rows, "KNOWLEDGE_AUTH_MODE=none"]
    rows.extend(["KNOWLEDGE_AUTH_MODE=none"] if queried else _auth(schemes[0]))
    others = dict.fromkeys(" ".join(_auth(each)) for each in schemes[1:] if _auth(each) != _auth(schemes[0]))
    return [*rows, *(f"# or: {other}" for other in others)]


def _base_url(spec: Spec) -> str:
    if spec.swagger:
        schemes = sequence(spec.root.get("schemes"))
        scheme = "http" if "http" in schemes and "https" not in schemes else "https"
        host, path = line(spec.root.get("host")) or "<host>", line(spec.root.get("basePath"))
        return f"{scheme}://{host}/{path.strip('/')}".rstrip("/")
    url = _server(spec.root)
    for other in dict.fromkeys(filter(None, map(_server, _nodes(spec)))):
        if url and other != url:
            spec.report(f"some operations are served from {other}; every call goes to the one base URL")
        url = url or other
    if url.startswith("//"):
        return "https:" + url
    return url if "://" in url else f"https://<host>/{url.lstrip('./')}".rstrip("/")


def _server(node: dict[str, Any]) -> str:
    server = mapping(next(iter(sequence(node.get("servers"))), None))

    def default(hole: re.Match[str]) -> str:
        return line(mapping(mapping(server.get("variables")).get(hole[1])).get("default")) or f"<{hole[1]}>"

    return re.sub(HOLE, default, line(server.get("url"))).rstrip("/")


def _nodes(spec: Spec) -> Iterator[dict[str, Any]]:
    """Every path item and operation."""
    for item in map(spec.resolve, mapping(spec.root.get("paths")).values()):
        yield item
        yield from map(mapping, item.values())


def _schemes(spec: Spec) -> list[dict[str, Any]]:
    """The most used first."""
    components = mapping(spec.root.get("components"))
    declared = mapping(spec.root.get("securityDefinitions") or components.get("securitySchemes"))
    demands = (each for node in [spec.root, *_nodes(spec)] for each in sequence(node.get("security")))
    uses = Counter(name for demand in demands for name in mapping(demand))
    return [spec.resolve(declared[name]) for name in sorted(declared, key=lambda name: -uses[name])]


def _auth(scheme: dict[str, Any]) -> list[str]:
    kind, name, location = line(scheme.get("type")), line(scheme.get("name")), line(scheme.get("in"))
    if kind == "http":
        kind = line(scheme.get("scheme")).lower()
    if kind == "basic":
        return ["KNOWLEDGE_AUTH_MODE=basic", "KNOWLEDGE_BASIC_USER=<user>", "KNOWLEDGE_BASIC_PASS=<password>"]
    if kind in ("bearer", "oauth2", "openIdConnect"):
        token = "<token>" if kind == "bearer" else "<OAuth access token>"
        return ["KNOWLEDGE_AUTH_MODE=bearer", f"KNOWLEDGE_BEARER_TOKEN={token}"]
    if kind == "apiKey" and location == "query":
        return [f"end KNOWLEDGE_BASE_URL with ?{name}=<key>"]
    if kind == "apiKey" and location == "cookie":
        return ["KNOWLEDGE_AUTH_MODE=custom", f"""KNOWLEDGE_EXTRA_HEADERS='{{"Cookie": "{name}=<key>"}}'"""]
    if kind == "apiKey":
        return ["KNOWLEDGE_AUTH_MODE=api_key", f"KNOWLEDGE_API_KEY_HEADER={name}", "KNOWLEDGE_API_KEY=<key>"]
    if kind == "mutualTLS":
        return ["# The spec asks for a client certificate, which needs a proxy that presents it."]
    return ["KNOWLEDGE_AUTH_MODE=plugin", f"KNOWLEDGE_AUTH_PLUGIN=<module:callable that does {kind}>"]
