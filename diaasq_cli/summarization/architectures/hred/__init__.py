"""The hierarchical recurrent encoder-decoder (Serban et al., 2016)."""
