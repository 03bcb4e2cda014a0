"""The types that every layer shares. Nothing here knows a source, a model or a product."""
