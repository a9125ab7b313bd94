"""Native logs and public run formats in, canonical runs out."""
