"""An OpenAPI or Swagger document in, a bundle of callable concepts out. No I/O."""

from ontology.openapi.bundle import Bundle, bundle_of

__all__ = ["Bundle", "bundle_of"]
