"""JSON, the shape in which the knowledge is handed from one layer to the next."""

import json
from typing import Any, Dict

Json = Dict[str, Any]

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
