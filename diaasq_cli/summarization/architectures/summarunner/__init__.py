"""SummaRuNNer, which quotes utterances (Nallapati et al., 2017)."""
