"""Masters in, editions out."""
