"""Extract-Classify (Cai et al. 2021): a CRF finds spans, and every combination of them is classified."""
