"""ParaPhrase (Zhang et al. 2021): T5 writes each quadruple as a sentence."""
