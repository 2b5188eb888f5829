"""Span-ASTE (Xu et al. 2021), with a third channel for targets."""
