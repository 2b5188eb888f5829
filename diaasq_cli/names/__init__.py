"""Which spellings are one product, for reports and digests alike."""
