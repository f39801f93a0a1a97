"""Lexical ranking that stands alone: text in, ranked ids out.

>>> index = Index.build([Document("sla", title="Courier SLA", body="Late parcels are refunded.")])
>>> [hit.id for hit in search(index, "late parcle").hits]
['sla']
"""

from ranking.engine import Hit, Results, search
from ranking.index import Index
from ranking.options import Options
from ranking.segment import Document

__all__ = ["Document", "Hit", "Index", "Options", "Results", "search"]
