"""Exports of tracing tools. Each format turns its entries into spans, and `joining` makes runs of them."""
